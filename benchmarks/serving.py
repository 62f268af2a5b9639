"""`samesense serve` under load: its rate beside `score`'s, its latency and its memory.

Run it on a machine that is doing nothing else. The clients share that machine with the server.
"""

import argparse
import asyncio
import csv
import json
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
from speed import fresh_pairs

WARM_UP = 32  # pairs


def samesense(*words):
    return [sys.executable, "-m", "samesense", *words]


@contextmanager
def server(flags):
    command = samesense("serve", "--port", "0", "--api-key", "bench", *flags)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            port = int(process.stdout.readline().rpartition(":")[2].strip("/\n"))
            yield port, psutil.Process(process.pid)
        finally:
            process.terminate()


async def _client(port, numbered, scores, latencies):
    """One pair a request. It speaks HTTP by hand, to leave the processor to the server."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    for index, (a, b) in numbered:
        body = json.dumps({"inputs": {"source_sentence": a, "sentences": [b]}}).encode()
        began = time.perf_counter()
        writer.write(
            b"POST /similarity HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer bench\r\n"
            b"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
        )
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        reply = await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
        latencies[index] = time.perf_counter() - began
        if head.split()[1] != b"200":
            raise RuntimeError(reply.decode())
        [scores[index]] = json.loads(reply)
    writer.close()


def ask(port, pairs, clients):
    """Return the scores, each request's milliseconds, and pairs a second."""
    scores, latencies, numbered = np.zeros(len(pairs)), np.zeros(len(pairs)), enumerate(pairs)

    async def run():
        await asyncio.gather(*(_client(port, numbered, scores, latencies) for _ in range(clients)))

    began = time.perf_counter()
    asyncio.run(run())
    return scores, 1000 * latencies, len(pairs) / (time.perf_counter() - began)


def score_rate(pairs, flags):
    """Pairs a second of `samesense score`, less its start-up, which a run on one row measures."""
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "in.csv"), Path(folder, "out.csv")
        for rows in (pairs[:1], pairs):
            with source.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([("text_a", "text_b"), *rows])
            command = samesense("score", source, "-o", target, *flags)
            began = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            seconds.append(time.perf_counter() - began)
    return (len(pairs) - 1) / (seconds[1] - seconds[0])


def describe(name, latencies, rate):
    p50, p99 = np.percentile(latencies, [50, 99])
    print(f"  {name}: {rate:.0f} pairs/s, p50 {p50:.1f} ms, p99 {p99:.1f} ms", flush=True)


def speed(pairs, args, flags):
    """The server and `score` take turns on the same pairs, new ones each round."""
    if args.rounds * args.pairs + WARM_UP > len(pairs):
        sys.exit(f"There are only {len(pairs):,} pairs. Lower --rounds or --pairs.")
    shares, gap = [], 0.0
    with server(flags) as (port, _):
        ask(port, pairs[-WARM_UP:], args.clients)
        for start in range(0, args.rounds * args.pairs, args.pairs):
            some = pairs[start : start + args.pairs]
            together, latencies, rate = ask(port, some, args.clients)
            describe(f"{args.clients} clients", latencies, rate)
            offline = score_rate(some, flags)
            print(f"  score: {offline:.0f} pairs/s", flush=True)
            shares.append(rate / offline)
            alone, latencies, rate = ask(port, some[: args.alone], 1)
            describe("1 client, on pairs already seen", latencies, rate)
            gap = max(gap, abs(alone - together[: args.alone]).max())
    print(f"  the server runs at {statistics.median(shares):.0%} of score's rate (median round)")
    print(f"  answers to 1 client and to {args.clients} differ by at most {gap:.1e}")


def resident(process):
    """The table of words is a mapped file: it grows resident with use, up to its own size."""
    used = process.memory_info()
    own = f" ({(used.rss - used.shared) / 1e6:.0f} not from files)" if psutil.LINUX else ""
    return f"{used.rss / 1e6:.0f} MB{own}"


def memory(pairs, args, flags):
    """When the pairs run out they come again with a new number, so that no text repeats."""
    with server(flags) as (port, process):
        print(f"  at the start: {resident(process)}", flush=True)
        for tenth in np.array_split(np.arange(args.requests), min(10, args.requests)):
            laps = (divmod(int(number), len(pairs)) for number in tenth)
            some = [[f"{text} ({lap})" if lap else text for text in pairs[at]] for lap, at in laps]
            ask(port, some, args.clients)
            print(f"  after {tenth[-1] + 1:,} requests: {resident(process)}", flush=True)


def main():
    parts = {part.__name__: part for part in (speed, memory)}
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Other flags, such as --threads, go to serve and score."
    )
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--pairs", type=int, default=2000, help="in each round")
    parser.add_argument("--alone", type=int, default=100, help="of those, sent again by 1 client")
    parser.add_argument("--requests", type=int, default=50_000, help="for memory")
    args, flags = parser.parse_known_args()
    pairs = [pair for pair in fresh_pairs(args.data) if all(map(str.strip, pair))]
    for name in args.only:
        print(name, flush=True)
        parts[name](pairs, args, flags)


if __name__ == "__main__":
    main()
