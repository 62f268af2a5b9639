"""The built-in methods, each imported when it is first asked for."""

METHODS = {
    "sense": "samesense.methods.sense:Sense",
    "cosine": "samesense.methods.cosine:Cosine",
}
