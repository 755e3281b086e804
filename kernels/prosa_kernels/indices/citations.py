"""Sources that several families cite."""

COH_METRIX_PORT = "Scarton & Aluísio 2010"
EDUCATION_STUDY = "Toledo, Cunha, Scarton & Aluísio 2014"
GRAMMATICAL_COMPLEXITY = "Biber, Gray & Poonpon 2011"
L2SCA = "Lu 2010"
