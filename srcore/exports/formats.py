"""The table of formats."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from srcore.exports import documents, excel, motion, sql
from srcore.exports.c import C
from srcore.exports.matlab import Matlab
from srcore.exports.paper import as_paper
from srcore.exports.python import Python
from srcore.exports.r import R
from srcore.exports.subject import Subject


@dataclass(frozen=True)
class Format:
    label: str
    write: Callable[[Subject], str]
    write_several: Callable[[Sequence[Subject]], str]
    """For the targets of a parent, in one file."""
    file_name: str
    """`{}` stands for the run and the model."""
    help: str
    warning: Callable[[Subject], str] = lambda _: ""
    """What the user must know to use this model's export, beyond the help."""
    warning_of_several: Callable[[Sequence[Subject]], str] = lambda _: ""


def _in_turn(write: Callable[[Subject], str]) -> Callable[[Sequence[Subject]], str]:
    return lambda subjects: "\n".join(map(write, subjects))


FORMATS = {
    "text": Format(
        "Text",
        documents.as_text,
        documents.as_equations,
        "{}.txt",
        "With every digit. SymPy reads it if each name is one word.",
    ),
    "latex": Format(
        "LaTeX",
        documents.as_latex,
        documents.as_gathered_latex,
        "{}.tex",
        "For math mode, with the package amsmath.",
    ),
    "paper": Format(
        "LaTeX for a paper",
        as_paper,
        _in_turn(as_paper),
        "{}_paper.tex",
        "Rounded as far as the fit allows, with a legend and the parameters' standard errors.",
    ),
    "python": Format(
        "Python",
        Python.export,
        Python.export_several,
        "{}.py",
        "Call predict with numbers or arrays. It needs NumPy.",
    ),
    "c": Format("C", C.export, C.export_several, "{}.c", "C99. Link it with -lm."),
    "r": Format("R", R.export, R.export_several, "{}.R", "Call predict_model with numbers or vectors."),
    "matlab": Format(
        "MATLAB",
        Matlab.export,
        Matlab.export_several,
        "predict_model.m",
        "For MATLAB and Octave, as predict_model.m.",
    ),
    "excel": Format(
        "Excel",
        excel.export,
        excel.export_several,
        "{}_excel.txt",
        "Paste it beside the first row of data, and fill down. Its end says which cell is which column.",
        excel.warning,
        excel.warning_of_several,
    ),
    "sql": Format(
        "SQL", sql.export, sql.export_several, "{}.sql", "A query that adds the column prediction to a table."
    ),
    "dot": Format(
        "DOT",
        documents.as_dot,
        _in_turn(documents.as_dot),
        "{}.dot",
        "The tree, for Graphviz: dot -Tsvg FILE.",
    ),
    "json": Format(
        "JSON",
        documents.as_json,
        documents.as_json_of_several,
        "{}.json",
        "The tree, its inputs and its errors, for programs.",
    ),
}


MOTION_WRITERS: dict[Format, Callable[[motion.Motion], str]] = {
    FORMATS["text"]: motion.as_text,
    FORMATS["latex"]: motion.as_latex,
    FORMATS["paper"]: motion.as_paper,
    FORMATS["python"]: motion.as_python,
    FORMATS["c"]: motion.as_c,
    FORMATS["r"]: motion.as_r,
    FORMATS["matlab"]: motion.as_matlab,
    FORMATS["json"]: motion.as_json,
}
"""The formats that differential equations have."""
