import subprocess
import sys

PROGRAM = """
import sys

class Refusal:
    def find_spec(self, name, *_):
        if name == "lightgbm":
            raise OSError("Library not loaded: @rpath/libomp.dylib\\n  Reason: tried")

sys.meta_path.insert(0, Refusal())
import prosa

essays, options = sys.argv[1], {"indices": "descriptive", "workers": 1}
model = prosa.train(essays, "score", where="school=north", learner="ridge", report=sys.argv[2], **options)
prosa.evaluate(model, essays), prosa.explain(model, essays), prosa.describe(essays, "score", **options)
print(len(model.score(essays)))
try:
    prosa.train(essays, "score")
except prosa.InputError as error:
    print(error)
"""


def test_only_boosting_needs_lightgbm(samples, tmp_path):
    command = [sys.executable, "-c", PROGRAM, samples / "essays.csv", tmp_path / "page.html"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    rows, message = done.stdout.splitlines()
    assert rows == "60" and "brew install libomp" in message and "--learner ridge" in message
