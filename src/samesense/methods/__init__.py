"""The built-in methods, each imported when it is first asked for."""

METHODS = {
    "sense": "samesense.methods.sense:Sense",
    "cosine": "samesense.methods.cosine:Cosine",
    "mcesta": "samesense.methods.mcesta:Mcesta",
    "mnet": "samesense.methods.mnet.method:Mnet",
    "nas": "samesense.methods.nas:Nas",
}
TRAINABLE = ("sense", "mcesta", "nas")
