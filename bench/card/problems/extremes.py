"""Programs at the edges of what kernelc takes: very large ones, and ones just past each limit."""

from collections.abc import Callable


def kernel(body: str) -> str:
    return f"kernel k {{\nparam x = 1\n{body}\n}}\n"


def model(body: str, keys: str = "", end: str = "1") -> str:
    return f"model m {{\nparam k = 1\n{body}\nsolve {{ t1 = {end}; {keys} }}\n}}\n"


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


def scaled_table(rows: int) -> str:
    """Row `i` of `d` is [i, i % 2], and each sample has its own knots. y = (rows - 1) / 2"""
    feed = "interp(t, d[.., 0] * s, d[.., 1]) / s"
    body = f"array d[n, 2]\nparam s = uniform(0.9, 1.1)\nstate y\ny' = {feed}"
    return model(body, end=f"{rows - 1} * s")


def elements_written_by_actions(size: int) -> str:
    """y = size"""
    action = f"at (j + 0.5) / {size} for j in 0..{size} {{ seen[j] = k }}"
    return model(f"state x = 1; x' = -x\nvar seen[{size}]\n{action}\noutput y = sum(seen)")


def updates_by_a_function(size: int) -> str:
    """y = size"""
    put = "fn put(a, i, v) { var b = a; b[i] = v; return b }\n"
    return put + kernel(f"var a[{size}]\nfor i in 0..{size} {{ a = put(a, i, x) }}\noutput y = sum(a)")


def times_past_the_end(count: int) -> str:
    """y = 6"""
    return model(f"state x = 1; x' = -x\nvar y\nat j for j in 0..{count} {{ y += 1 }}", end="5")


def record_that_is_read(places: int) -> str:
    """A sawtooth of period 1 fills it. y = places / 2"""
    record = f"output r[{places}] = t when x > 1"
    body = f"state x; x' = k\nwhen x > 1 {{ x = 0 }}\n{record}\noutput y = mean(r) - 0.5"
    return model(body, "max_steps = 100000000", end=f"{places} + 0.5")


def params_and_outputs(count: int) -> str:
    """y = 2 * count"""
    lines = [f"param p{i} = {i}; output o{i} = p{i} * 2" for i in range(1, count + 1)]
    return kernel("\n".join([*lines, f"output y = o{count} * x"]))


def chain_by_every_rate(size: int) -> str:
    """Each state feeds the next, at a rate of 1. y = -exp(-1)"""
    lines = [f"param r{i} = 1; state x{i} = {int(i == 0)}" for i in range(size)]
    lines += [f"x{i}' = {f'r{i - 1} * x{i - 1}' if i else '0'} - r{i} * x{i}" for i in range(size)]
    lines += [f"output d{i} = diff(x{size - 1}, r{i})" for i in range(size)]
    return model("\n".join([*lines, "output y = 2 * diff(x1, r1)"]), "rtol = 1e-10; atol = 1e-12")


def stiff_network(size: int) -> str:
    """Each species turns into another, with a third as the catalyst, and all decay. y = exp(-1)"""
    flux = [f"{10 ** (i % 4)} * x{i} * x{(11 * i + 5) % size}" for i in range(size)]
    gains = [[flux[i] for i in range(size) if (7 * i + 3) % size == target] for target in range(size)]
    lines = [f"state x{i} = 1" for i in range(size)]
    lines += [f"x{i}' = {' + '.join(gains[i]) or '0'} - {flux[i]} - k * x{i}" for i in range(size)]
    mean = " + ".join(f"x{i}" for i in range(size))
    return model("\n".join([*lines, f"output y = ({mean}) / {size}"]), "method = rodas4; rtol = 1e-9")


def stiff_rod(cells: int) -> str:
    """Heat spreads along a rod with insulated ends, and is lost all along it. y = exp(-1), the mean."""
    flow = f"u[max(i - 1, 0)] - 2 * u[i] + u[min(i + 1, {cells - 1})]"
    start = f"state u = [1 + cos(pi * (i + 0.5) / {cells}) for i in 0..{cells}]"
    equation = f"u' = [{cells**2} * ({flow}) - k * u[i] for i in 0..{cells}]"
    return model(f"{start}\n{equation}\noutput y = mean(u)", "method = rodas4; rtol = 1e-9")


def decays_in_an_array(size: int) -> str:
    """y = the mean of exp(-i / size), for i from 1 to size."""
    equation = f"u' = [-k * (i + 1) / {size} * u[i] for i in 0..{size}]"
    return model(f"state u[{size}] = 1\n{equation}\noutput y = mean(u)", "rtol = 1e-10")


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
    "at most 20000 elements of states": lambda: model("state u[20001]; u' = -u", "method = rodas4"),
    "outside the range of a real": lambda: kernel("output y = 1e999999999999"),
    "too many errors": lambda: kernel("\n".join(f"param a{i} = b{i}" for i in range(10_000))),
}
"""By what the refusal says."""
