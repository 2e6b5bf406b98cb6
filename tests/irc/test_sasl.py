import base64

import pytest

from mediabot.irc.sasl import Authentication, scram_sha_256

# The example exchange of RFC 7677.
NONCE = "rOprNGfwEbeRWgbNEkqO"
BOTH = f"{NONCE}%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0"
CHALLENGE = f"r={BOTH},s=W22ZaJ0SNY7soEsUEjb6gQ==,i=4096"


def test_scram_follows_the_rfc():
    steps = scram_sha_256("user", "pencil", NONCE)
    assert next(steps) == f"n,,n=user,r={NONCE}".encode()
    proof = "dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ="
    assert steps.send(CHALLENGE.encode()) == f"c=biws,r={BOTH},p={proof}".encode()
    assert steps.send(b"v=6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=") == b""


@pytest.mark.parametrize(
    "answers",
    [
        [CHALLENGE.replace("4096", "1")],
        [CHALLENGE.replace("4096", "9" * 12)],
        [CHALLENGE.replace(NONCE, "replayed")],
        [CHALLENGE, "v=AAAA"],
    ],
)
def test_scram_distrusts_a_server_that_cannot_prove_itself(answers):
    steps = scram_sha_256("user", "pencil", NONCE)
    next(steps)
    with pytest.raises(ValueError, match="server"):
        [steps.send(answer.encode()) for answer in answers]


@pytest.mark.parametrize(("length", "sizes"), [(294, [400, 1]), (295, [400, 4]), (3, [12])])
def test_long_answers_go_in_chunks(length, sizes):
    chunks = Authentication("PLAIN", "me", "p" * length).answer("+")
    assert [*map(len, chunks)] == sizes
    assert base64.b64decode("".join(chunks).rstrip("+")) == b"me\0me\0" + b"p" * length
