"""Speed and recall of a trained library's neighbour index, beside exact faiss search."""

import argparse

import faiss
import numpy as np

import engine
from benchmarks.timing import print_latency


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    library = engine.Library(parser.parse_args().library)
    model = engine.open_model(library)
    segment = model.segments[0]
    rows = np.random.default_rng(0).choice(len(segment.ids), 300, replace=False)
    queries = segment.vectors[rows]
    exact = faiss.IndexFlatIP(queries.shape[1])
    exact.add(segment.vectors)

    print_latency("Exact faiss search, 10 nearest", lambda q: exact.search(q[None], 10), queries)
    print_latency(
        "Playscape's index, 10 nearest", lambda q: segment.index.search(q[None], 10), queries
    )
    tenth = exact.search(queries, 10)[0][:, -1:]
    print(f"Its recall: {(segment.index.search(queries, 10)[1] >= tenth - 1e-5).mean():.3f}")
    print_latency("Model.neighbours, with ranking and names", model.neighbours, segment.ids[rows])


if __name__ == "__main__":
    main()
