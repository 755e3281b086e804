"""What Prosa knows about each language. All of it comes from the language's pack.

pack            Finds the packs, and reads their settings, lists and arrays.
word_data       Gives the frequency, syllables, spelling and norms of the types of a batch.
syllable_rules  Turns a list of rules for syllables into tables.
detect          Chooses the language of a corpus, and finds the texts that are in another.
"""
