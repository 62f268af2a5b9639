"""The training loop: length-sorted batches, one for each core, with checkpoints to resume from."""

import hashlib
import logging
import random
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import torch
from tokenizers import Tokenizer

from samesense.files import atomic_path
from samesense.fitting.lora import training_device
from samesense.runtime import available_cores
from samesense.runtime.checkpoint import Array, Checkpoint
from samesense.training.examples import Example
from samesense.training.losses import total_loss
from samesense.training.network import TorchCrossEncoder

BATCH_TOKENS = 320  # small enough that a layer's activations stay in a core's cache
BATCHES_A_STEP = 4
SORTING_WINDOW = 3000
WARM_UP = 0.04
SAVE_EVERY = 100

Batch = list[tuple[list[int], Example]]
log = logging.getLogger(__name__)


def train_adapter(
    base: Checkpoint,
    tokenizer: Tokenizer,
    start: Mapping[str, Array],
    examples: Sequence[Example],
    *,
    learning_rate: float,
    batch_tokens: int = BATCH_TOKENS,
    threads: int | None = None,
    checkpoint: Path | None = None,
    advance: Callable[[int], object] = lambda examples: None,
) -> dict[str, Array]:
    """Pass once over `examples`, roughly in their order, and return the adapter."""
    device, int8 = training_device()
    network = TorchCrossEncoder(base, start, device, int8)
    parameters = list(network.trained.values())
    optimiser = torch.optim.AdamW(
        [
            {"params": [value for name, value in network.trained.items() if _is_low_rank(name)]},
            {
                "params": [
                    value for name, value in network.trained.items() if not _is_low_rank(name)
                ]
            },
        ],
        betas=(0.9, 0.99),
        weight_decay=0.0,
        fused=True,
    )
    batches = _batches(examples, tokenizer, base.max_tokens, batch_tokens)
    steps = [batches[at : at + BATCHES_A_STEP] for at in range(0, len(batches), BATCHES_A_STEP)]
    recipe = digest(start, examples, learning_rate, batch_tokens)
    done = _resume(checkpoint, recipe, parameters, optimiser)

    def gradients(batch: Batch) -> tuple[float, tuple[torch.Tensor, ...]]:
        rows = [torch.tensor(ids) for ids, _ in batch]
        ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True).to(device)
        loss = total_loss(network(ids), [example for _, example in batch])
        return loss.item(), torch.autograd.grad(loss, parameters)

    threads_before, losses, began = torch.get_num_threads(), [], time.monotonic()
    workers = min(BATCHES_A_STEP, threads or available_cores()) if device == "cpu" else 1
    torch.set_num_threads(max(1, (threads or min(threads_before, available_cores())) // workers))
    with ExitStack() as stack:
        stack.callback(torch.set_num_threads, threads_before)
        pool = stack.enter_context(ThreadPoolExecutor(workers))
        for number, step in enumerate(steps[done:], done + 1):
            step_losses, grads = zip(*pool.map(gradients, step), strict=True)
            for parameter, parts in zip(parameters, zip(*grads, strict=True), strict=True):
                parameter.grad = sum(parts[1:], parts[0])
            torch.nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
            progress = (number - 0.5) / len(steps)
            rate = learning_rate * min(progress / WARM_UP, 1, (1 - progress) / 0.7)
            for group, share in zip(optimiser.param_groups, (1, 0.4), strict=True):
                group["lr"] = rate * share
            optimiser.step()
            advance(sum(map(len, step)))
            losses.append(sum(step_losses) / sum(map(len, step)))
            if number % SAVE_EVERY == 0:
                minutes = (time.monotonic() - began) / 60 * (len(steps) - number) / (number - done)
                loss = sum(losses[-SAVE_EVERY:]) / len(losses[-SAVE_EVERY:])
                log.info(
                    "Step %d of %d: loss %.3f, %.0f minutes left", number, len(steps), loss, minutes
                )
                _save(checkpoint, (recipe, number, network.trained, optimiser.state_dict()))
    return network.adapter()


def digest(adapter: Mapping[str, Array], *settings: object) -> str:
    """Name the work that begins from this adapter, so that other work is never taken for it."""
    tensors = b"".join(adapter[name].tobytes() for name in sorted(adapter))
    return hashlib.sha256(tensors + repr(settings).encode()).hexdigest()[:16]


def _is_low_rank(name: str) -> bool:
    return name.endswith((".down", ".up"))


def _batches(
    examples: Sequence[Example], tokenizer: Tokenizer, max_tokens: int, batch_tokens: int
) -> list[Batch]:
    rng = random.Random(0)
    tokenizer.enable_truncation(max_tokens)  # only text far from English is ever this long
    batches: list[Batch] = []
    for start in range(0, len(examples), SORTING_WINDOW):
        window = examples[start : start + SORTING_WINDOW]
        encoded = tokenizer.encode_batch_fast([(example.a, example.b) for example in window])
        rows = [(each.ids, example) for each, example in zip(encoded, window, strict=True)]
        filled: list[Batch] = [[]]
        for row in sorted(rows, key=lambda row: len(row[0])):
            if filled[-1] and (len(filled[-1]) + 1) * len(row[0]) > batch_tokens:
                filled.append([])
            filled[-1].append(row)
        batches += rng.sample(filled, len(filled))
    return batches


def _save(checkpoint: Path | None, state: object) -> None:
    if checkpoint:
        with atomic_path(checkpoint) as scratch:
            torch.save(state, scratch)


def _resume(
    checkpoint: Path | None,
    recipe: str,
    parameters: list[torch.Tensor],
    optimiser: torch.optim.Optimizer,
) -> int:
    """Return how many steps are done already."""
    if not checkpoint or not checkpoint.exists():
        return 0
    saved_recipe, done, trained, moments = torch.load(checkpoint, "cpu", weights_only=True)
    if saved_recipe != recipe:
        log.warning("%s is from other data or settings: starting again.", checkpoint)
        return 0
    for parameter, saved in zip(parameters, trained.values(), strict=True):
        parameter.data.copy_(saved)
    optimiser.load_state_dict(moments)
    log.info("Resuming after step %d", done)
    return int(done)
