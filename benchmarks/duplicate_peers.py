"""The peers of `dedupe`. Each returns, for every threshold, the number of each text's group."""

import hashlib
import json

import numpy as np
from peers import CACHE, MINILM


def paraphrase_mining(texts, thresholds):
    """It gives pairs, not groups. Texts that its pairs connect are taken as one group."""
    from scipy.sparse import coo_array, csgraph
    from sentence_transformers import SentenceTransformer, util

    found = np.array(util.paraphrase_mining(SentenceTransformer(MINILM), texts))
    groups = []
    for threshold in thresholds:
        _, a, b = found[found[:, 0] >= threshold].astype(int).T
        graph = coo_array((np.ones(len(a)), (a, b)), shape=(len(texts), len(texts)))
        groups.append(csgraph.connected_components(graph, directed=False)[1])
    return groups


def semhash(texts, thresholds):
    from semhash import SemHash
    from sentence_transformers import SentenceTransformer

    index = SemHash.from_records(texts, model=SentenceTransformer(MINILM))
    place = {text: at for at, text in enumerate(texts)}
    groups = []
    for threshold in thresholds:
        kept = {x.record: x.duplicate_of for x in index.self_deduplicate(threshold).filtered}
        groups.append([place[kept.get(text, text)] for text in texts])
    return groups


PEERS = {"paraphrase_mining": paraphrase_mining, "semhash": semhash}


def saved_leaders(name, texts, thresholds):
    key = hashlib.sha256(json.dumps([name, texts, thresholds]).encode()).hexdigest()[:16]
    path = CACHE / f"{key}.npy"
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        np.save(path, PEERS[name](texts, thresholds))
    return np.load(path)
