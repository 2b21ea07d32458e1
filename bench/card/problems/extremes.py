"""Programs at the edges of what kernelc takes: very large ones, and ones just past each limit."""

from collections.abc import Callable


def kernel(body: str) -> str:
    return f"kernel k {{\nparam x = 1\n{body}\n}}\n"


def model(body: str, keys: str = "") -> str:
    return f"model m {{\nparam k = 1\n{body}\nsolve {{ t1 = 1; {keys} }}\n}}\n"


def long_sum(terms: int) -> str:
    """y = x * terms^2 / 2"""
    return kernel("output y = " + " + ".join(f"x * {i}.5" for i in range(terms)))


def equations_written_out(size: int) -> str:
    """A network of reactions, as a program would export it: each species has its own partners and rates."""
    lines = [f"state x{i} = {1 + i % 7}" for i in range(size)]
    for i in range(size):
        source, partner = (7 * i + 3) % size, (11 * i + 5) % size
        lines.append(f"x{i}' = 0.{i + 1} * x{source} - k * x{i} * x{partner} / ({i + 1} + x{i})")
    return model("\n".join(lines))


def decays_written_out(size: int) -> str:
    """y = the mean of exp(-i / size), for i from 1 to size."""
    lines = [f"state x{i} = 1; x{i}' = -k * {i} / {size} * x{i}" for i in range(1, size + 1)]
    mean = " + ".join(f"x{i}" for i in range(1, size + 1))
    return model("\n".join([*lines, f"output y = ({mean}) / {size}"]), "rtol = 1e-10")


def doubling_lets(count: int) -> str:
    """Each uses the one before twice. y = exp(-1)"""
    lets = "".join(f"let a{i + 1} = (a{i} + abs(a{i})) / 2\n" for i in range(count))
    return model(f"state a0 = 1\n{lets}a0' = -a{count}\noutput y = a0", "rtol = 1e-10")


def doubling_functions(first: str, each: str, call: str) -> str:
    later = "".join(f"fn f{i + 1}{each.replace('F', f'f{i}')}\n" for i in range(50))
    return f"fn f0{first}\n{later}" + kernel(f"output y = f50{call}")


def tableau(stages: int, order: int) -> str:
    rows = ", ".join(str([0] * length) for length in range(1, stages))
    keys = f"order = {order}; a = [{rows}]; b = {[1] + [0] * (stages - 1)}"
    return f"tableau big {{ {keys} }}\n" + model("state y; y' = 1", "method = big; dt = 1")


PAST_A_LIMIT: dict[str, Callable[[], str]] = {
    "larger than 64 MiB": lambda: "#" * (2**26 + 1),
    "more than 10000000 names, numbers and symbols": lambda: kernel("output y = x" + "+x" * 5_000_000),
    "nested more than 200 deep": lambda: kernel("output y = " + "(" * 100_000),
    "chains more than 250000 operations": lambda: kernel("output y = x" + "+x" * 250_001),
    "more than 1000000 elements": lambda: kernel("var a[1e9, 1e9, 1e9]"),
    "more than 63 axes": lambda: kernel(f"var a{[1] * 64}"),
    "inlined, this has more than 4000000": lambda: doubling_functions("(x) = x + 1", "(x) = F(F(x))", "(x)"),
    "unrolled, this loop has more than 4000000": lambda: kernel(
        "output y = sum(sum(x + zeros(i % 3)) for i in 0..1e9)"
    ),
    "called in more than 100000 ways": lambda: doubling_functions(
        "(n, x) = n * x", "(n, x) = F(2 * n, x) + F(2 * n + 1, x)", "(1, x)"
    ),
    "at most 64 stages": lambda: tableau(65, 1),
    "an order is from 1 to 14": lambda: tableau(2, 15),
    "at most 2000 elements of states": lambda: model("state u[2001]; u' = -u", "method = rodas4"),
    "outside the range of a real": lambda: kernel("output y = 1e999999999999"),
    "too many errors": lambda: kernel("\n".join(f"param a{i} = b{i}" for i in range(10_000))),
}
"""By what the refusal says."""
