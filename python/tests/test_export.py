"""Exported C and NumPy follow Appell's own runs, with other parameters and inputs than they were exported with."""

import ctypes
import os
import select
import signal
import subprocess
import zipfile
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest
from exported import (
    CASES,
    FREE,
    NEGATIVE,
    PROGRAM,
    ROOT,
    STRICT,
    Array,
    Case,
    appell,
    assert_close,
    succeed,
    swinging,
    trajectory,
)
from scipy.integrate import solve_ivp


def compiled(case: Case, folder: Path) -> SimpleNamespace:
    """The C export, with the interface of the NumPy one."""
    folder.mkdir(exist_ok=True)
    subprocess.run(
        [*STRICT, "-shared", "-fPIC", case.export(folder, "c", "m.c"), "-o", folder / "m.so", "-lm"], check=True
    )
    library = ctypes.CDLL(str(folder / "m.so"))
    code = SimpleNamespace()
    for kind in ("state", "parameter", "input", "output", "event"):
        names = ctypes.pointer(ctypes.c_char_p.in_dll(library, f"m_{kind}_names"))
        listed: list[str] = []
        while name := names[len(listed)]:
            listed.append(name.decode())  # type: ignore[attr-defined]
        setattr(code, f"{kind}_names", listed)
    code.p0 = list((ctypes.c_double * len(code.parameter_names)).in_dll(library, "m_p0"))

    def call(name: str, result: Array, *arguments: Any) -> Array:
        given = [a.ctypes if isinstance(a, np.ndarray) else a if a is None else ctypes.c_double(a) for a in arguments]
        if library[f"m_{name}"](*given) != 0:
            raise ArithmeticError(name)
        return result

    def bound(name: str, *shape: int) -> Any:
        return lambda t, y, p, u: call(name, out := np.zeros(shape), t, y.copy(), p, u, out)

    n = len(code.state_names)
    code.rhs, code.jacobian = bound("rhs", n), bound("jacobian", n, n)
    code.outputs, code.events = bound("outputs", len(code.output_names)), bound("events", len(code.event_names))
    code.inputs = lambda t, y, p: call("inputs", u := np.zeros(len(code.input_names)), t, y, p, u)
    code.initial = lambda p: call("initial", y := np.zeros(n), p, y)
    code.project = lambda t, y, p, u: call("project", moved := y.copy(), t, moved, p, u)
    return code


# A solid's C is slow to compile, so it is left to the FMU's tests.
@pytest.mark.parametrize(
    ("name", "target"), [(n, t) for n in CASES for t in ("c", "numpy") if (n, t) != ("solid", "c")]
)
def test_code_follows_appell(name: str, target: str, tmp_path: Path) -> None:
    case = CASES[name]
    code = compiled(case, tmp_path) if target == "c" else case.module(tmp_path)
    expected = case.simulated(tmp_path)
    p, u = case.arguments(code)
    states = trajectory(code, p, u, expected["t"])
    rows = np.array([[*y, *code.outputs(t, y, p, u)] for t, y in zip(expected["t"], states, strict=True)])
    found = dict(zip(code.state_names + code.output_names, rows.T, strict=True))
    assert set(expected) - set(found) <= {"t", "peak", *code.input_names}
    for column in set(expected) & set(found):
        assert_close(found[column], expected[column], 1e-6, column)

    # Projection is onto the constraints, along which the Jacobian is that of finite differences.
    t, h = case.until, 1e-6
    y = code.project(t, states[-1], p, u)
    assert_close(y, states[-1], 1e-7)
    nudge = h * np.cos(np.arange(len(y))) * (np.abs(y) + 1e-3)
    ahead, behind = code.project(t, y + nudge, p, u), code.project(t, y - nudge, p, u)
    slope = (code.rhs(t, ahead, p, u) - code.rhs(t, behind, p, u)) / h
    assert_close(code.jacobian(t, y, p, u) @ (ahead - behind) / h, slope, 1e-5)


@pytest.mark.parametrize("name", ["constrained", "redundant"])
def test_projection_restores_the_rod(name: str, tmp_path: Path) -> None:
    for code in (compiled(CASES[name], tmp_path), CASES[name].module(tmp_path)):
        x, y, vx, vy = code.project(0, np.array([0.7, -0.8, 1, 0.3]), None, None)
        assert_close([np.hypot(x, y), x * vx + y * vy], [1, 0], 1e-12)


@pytest.mark.parametrize("target", ["c", "numpy"])
def test_a_loose_integrator_keeps_the_rod_at_any_length(target: str, tmp_path: Path) -> None:
    case = Case(swinging(1))
    code = compiled(case, tmp_path) if target == "c" else case.module(tmp_path)
    for length in (1, 0.01, 1000):
        p = np.array([1.0, length])
        y = solve_ivp(code.rhs, (0, 20 * np.sqrt(length)), [length, 0, 0, 0], args=(p, None)).y
        assert_close(np.hypot(y[0], y[1]) / length, np.ones(y.shape[1]), 0.01)
    off, steps = np.array([0.7, -0.8, 1, 0.3]), 1e-6 * np.eye(4)
    slopes = [(code.rhs(0, off + h, None, None) - code.rhs(0, off - h, None, None)) / 2e-6 for h in steps]
    assert_close(code.jacobian(0, off, None, None), np.transpose(slopes), 1e-8)


@pytest.mark.parametrize("target", ["c", "numpy"])
@pytest.mark.parametrize("name", NEGATIVE)
def test_a_negative_mass_is_a_failure(name: str, target: str, tmp_path: Path) -> None:
    case = NEGATIVE[name]
    code = compiled(case, tmp_path) if target == "c" else case.module(tmp_path)
    (p, _), sound = case.arguments(code), 3 * np.array(code.p0)
    y = code.initial(sound)
    assert np.isfinite(code.rhs(0, y, sound, None)).all()
    for function in (code.rhs, code.jacobian, lambda *_: code.initial(p)):
        with pytest.raises(ArithmeticError):
            function(0, y, p, None)


@pytest.mark.parametrize("target", ["c", "numpy"])
def test_inputs_and_events(target: str, tmp_path: Path) -> None:
    case = Case(FREE + "input F = t - 2*x\nforce(on = x, value = F)\nevent(when = x'' - x', action = stop)\n")
    code = compiled(case, tmp_path) if target == "c" else case.module(tmp_path)
    y = np.array([0.5, 0.25])
    assert code.event_names == ["line 5"]
    assert_close(code.inputs(3, y, None), [2], 0)
    assert_close([code.events(3, y, None, None), code.events(3, y, None, np.array([7.0]))], [1.75, 6.75], 0)


def test_no_value_is_no_number(tmp_path: Path) -> None:
    case, y = Case(FREE + "potential sqrt(1 - x)\n"), np.array([2.0, 0])
    assert np.isnan(case.module(tmp_path).rhs(0, y)[1])
    with pytest.raises(ArithmeticError):
        compiled(case, tmp_path).rhs(0, y, None, None)
    for code in (compiled(CASES["constrained"], tmp_path / "other"), CASES["constrained"].module(tmp_path)):
        with pytest.raises(ArithmeticError):
            code.project(0, np.array([0.6, -0.8, 0, 0]), np.array([1, -1, 9.81]), None)  # a rod of negative length


@pytest.mark.parametrize(
    ("file", "prefix"),
    [("stage", "m_stage"), ("2 θ", "m_2_u03b8"), ('a"*b\n#error @name@', "a__b__error__name_")],
)
def test_a_file_name_becomes_a_safe_prefix(file: str, prefix: str, tmp_path: Path) -> None:
    model = CASES["names"].model(tmp_path).rename(tmp_path / f"{file}.mech")
    use = f"int main(void) {{ return {prefix}_state_class + {prefix}_state_u03b8_dot + {prefix}_output_count; }}\n"
    (tmp_path / "use.c").write_text(succeed("export", model, "--to=c") + use, encoding="utf-8")
    subprocess.run([*STRICT, tmp_path / "use.c", "-o", tmp_path / "use", "-lm"], check=True)
    assert subprocess.run([tmp_path / "use"], check=False).returncode == 1 + 4 + 6


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (FREE + "event(when = x + 1, action = bounce(1))\n", "leaves their actions to its caller"),
        ("coord x = 1\nparticle P(mass = 1, at = [x, abs(x)])\n", "A corner there takes an impact"),
        (FREE + "force(on = x, value = abs(x))\n", None),
    ],
)
def test_what_is_left_out_is_said(text: str, warning: str | None, tmp_path: Path) -> None:
    done = appell("export", Case(text).model(tmp_path), "--to=numpy")
    assert done.returncode == 0
    assert warning in done.stderr if warning else done.stderr == ""


@pytest.mark.parametrize(
    ("target", "file", "message"),
    [
        ("matlab", "my-model.m", "name it my_model.m"),
        ("matlab", "integral.m", "name it m_integral.m"),
        ("matlab", "exp.m", "name it m_exp.m"),
        ("matlab", "tanh.m", "name it m_tanh.m"),
        ("matlab", "NaN.m", "name it m_NaN.m"),
        ("matlab", "stage_system.m", "name it m_stage_system.m"),
        ("matlab", "table_1.m", "name it m_table_1.m"),
        ("matlab", 64 * "a" + ".m", f"name it {63 * 'a'}.m"),
        ("numpy", "numpy.py", "name it m_numpy.py"),
        ("sympy", "mpmath.py", "name it m_mpmath.py"),
        ("c", "m.h", "-o names the header"),
        ("nunpy", "m.py", "did you mean 'numpy'"),
    ],
)
def test_a_wrong_call_leaves_no_file(target: str, file: str, message: str, tmp_path: Path) -> None:
    done = appell("export", CASES["plain"].model(tmp_path), "--to", target, "-o", tmp_path / file)
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert message in done.stderr


@pytest.mark.parametrize(("compiler", "binaries"), [("", 0), ("gcc -O0", 1)])
def test_an_fmu_has_a_binary_if_there_is_a_compiler(compiler: str, binaries: int, tmp_path: Path) -> None:
    path = os.environ["PATH"] if compiler else str(tmp_path)
    done = appell(
        "export", CASES["plain"].model(tmp_path), "--to=fmu", "-o", tmp_path / "m.fmu", CC=compiler, PATH=path
    )
    assert done.returncode == 0
    assert ("no C compiler" in done.stderr) == (not compiler)
    with zipfile.ZipFile(tmp_path / "m.fmu") as archive:
        assert archive.testzip() is None
        assert [Path(name).name for name in archive.namelist()] == ["modelDescription.xml", "m.c"] + binaries * ["m.so"]


@pytest.mark.parametrize(
    ("example", "compiler", "message"),
    [("../bench/spheres", "", "more than 300 contact forces"), ("cart_pendulum", "false", "could not compile")],
)
def test_a_refused_fmu_leaves_no_file(example: str, compiler: str, message: str, tmp_path: Path) -> None:
    done = appell("export", ROOT / "examples" / f"{example}.mech", "--to=fmu", "-o", tmp_path / "m.fmu", CC=compiler)
    assert done.returncode == 2
    assert message in done.stderr
    assert not list(tmp_path.iterdir())


def test_the_advised_matlab_name_is_accepted(tmp_path: Path) -> None:
    model = CASES["plain"].model(tmp_path)
    advised = appell("export", model, "--to=matlab", "-o", tmp_path / "маятник_на_тележке.m").stderr.split()[-1]
    assert len(Path(advised).stem) <= 63
    succeed("export", model, "--to=matlab", "-o", tmp_path / advised)


@pytest.mark.parametrize(
    ("target", "file"), [("c", "m.c"), ("numpy", "m.py"), ("sympy", "m.py"), ("matlab", "m.m"), ("fmu", "m.fmu")]
)
def test_each_file_says_who_wrote_it(target: str, file: str, tmp_path: Path) -> None:
    CASES["plain"].export(tmp_path, target, file)
    assert all(b"of a model, written by Appell" in path.read_bytes()[:300] for path in tmp_path.iterdir())


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_ends_the_compiler_and_leaves_nothing(number: signal.Signals, tmp_path: Path) -> None:
    # A compiler whose own child holds a pipe open for as long as it lives.
    pipe, compiler, scratch = tmp_path / "pipe", tmp_path / "cc", tmp_path / "scratch"
    os.mkfifo(pipe)
    scratch.mkdir()
    compiler.write_text(f"#!/bin/sh\nsleep 60 > '{pipe}'\nexit 1\n")
    compiler.chmod(0o755)
    words = [PROGRAM, "export", CASES["plain"].model(tmp_path), "--to=fmu", "-o", scratch / "m.fmu"]
    environment = os.environ | {"CC": str(compiler), "TMPDIR": str(scratch)}
    with subprocess.Popen(words, env=environment, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as export:
        reader = os.open(pipe, os.O_RDONLY)
        assert list(scratch.iterdir())
        export.send_signal(number)
        assert export.wait(30) != 0
    assert list(scratch.iterdir()) == []
    assert select.select([reader], [], [], 30)[0]
    os.close(reader)
