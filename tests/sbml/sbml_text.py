"""Writes small SBML files, whose maths is given in Python's syntax. An id that ends in `_ID` loses that."""

import ast
from pathlib import Path
from xml.sax.saxutils import quoteattr

OPERATORS = {
    ast.Add: "plus",
    ast.Sub: "minus",
    ast.USub: "minus",
    ast.Mult: "times",
    ast.Div: "divide",
    ast.Pow: "power",
    ast.And: "and",
    ast.Or: "or",
    ast.Not: "not",
    ast.Lt: "lt",
    ast.LtE: "leq",
    ast.Gt: "gt",
    ast.GtE: "geq",
    ast.Eq: "eq",
}
CONSTANTS = {"true", "false", "pi", "exponentiale", "infinity", "notanumber"}
SYMBOLS = {"time", "avogadro", "delay", "rateOf"}
# In the order that Level 2 demands.
LISTS = {
    "functionDefinition": "FunctionDefinitions",
    "compartment": "Compartments",
    "species": "Species",
    "parameter": "Parameters",
    "initialAssignment": "InitialAssignments",
    "assignmentRule": "Rules",
    "rateRule": "Rules",
    "algebraicRule": "Rules",
    "constraint": "Constraints",
    "reaction": "Reactions",
    "event": "Events",
}


def quoted(value):
    return quoteattr(str(value).lower() if isinstance(value, bool) else str(value))


def tag(element, *children, **attributes):
    listed = "".join(
        f" {key.replace('__', ':')}={quoted(value)}" for key, value in attributes.items() if value is not None
    )
    return f"<{element}{listed}>{''.join(children)}</{element}>"


def mathml(node):
    """A call of `f_ID` is one of the model's function `f`, and any other is MathML's."""
    match node:
        case ast.Constant(value):
            return tag("cn", repr(value))
        case ast.Name(name) if name in SYMBOLS:
            return tag(
                "csymbol", name, encoding="text", definitionURL=f"http://www.sbml.org/sbml/symbols/{name}"
            )
        case ast.Name(name):
            return tag(name) if name in CONSTANTS else tag("ci", name.removesuffix("_ID"))
        case ast.IfExp():
            pieces = []
            while isinstance(node, ast.IfExp):
                pieces.append(tag("piece", mathml(node.body), mathml(node.test)))
                node = node.orelse
            return tag("piecewise", *pieces, tag("otherwise", mathml(node)))
        case ast.Lambda(parameters, body):
            names = (tag("bvar", tag("ci", each.arg.removesuffix("_ID"))) for each in parameters.args)
            return tag("lambda", *names, mathml(body))
        case ast.Call(function, operands, keywords):
            head = (
                mathml(function)
                if function.id in SYMBOLS or function.id.endswith("_ID")
                else tag(function.id)
            )
            head += "".join(tag(each.arg, mathml(each.value)) for each in keywords)
        case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
            head, operands = tag(OPERATORS[type(operator)]), [left, right]
        case ast.UnaryOp(operator, operand):
            head, operands = tag(OPERATORS[type(operator)]), [operand]
        case ast.BoolOp(operator, operands):
            head = tag(OPERATORS[type(operator)])
    return tag("apply", head, *map(mathml, operands))


def maths(formula):
    return tag(
        "math", mathml(ast.parse(formula, mode="eval").body), xmlns="http://www.w3.org/1998/Math/MathML"
    )


def compartment(name, size, constant=True):
    return tag("compartment", id=name, size=size, constant=constant)


def parameter(name, value=None, constant=True):
    return tag("parameter", id=name, value=value, constant=constant)


def species(identifier, where, *children, amount=None, concentration=None, **attributes):
    usual = {"hasOnlySubstanceUnits": False, "boundaryCondition": False, "constant": False}
    values = {"initialAmount": amount, "initialConcentration": concentration}
    return tag("species", *children, id=identifier, compartment=where, **values, **usual | attributes)


def function(name, formula):
    return tag("functionDefinition", maths(formula), id=name)


def initially(name, formula):
    return tag("initialAssignment", maths(formula), symbol=name)


def always(name, formula):
    return tag("assignmentRule", maths(formula), variable=name)


def rate(name, formula):
    return tag("rateRule", maths(formula), variable=name)


def algebraic(formula):
    return tag("algebraicRule", maths(formula))


def defined(name, formula):
    return [parameter(name, constant=False), always(name, formula)]


def reaction(name, reactants, products, law, local=None, fast=None):
    """A side gives each species a number, or the id of a stoichiometry that may change."""

    def side(kind, shares):
        references = (
            tag("speciesReference", species=each, constant=False, id=count)
            if isinstance(count, str)
            else tag("speciesReference", species=each, constant=True, stoichiometry=count)
            for each, count in shares.items()
        )
        return tag(f"listOf{kind}", *references) if shares else ""

    own = "".join(tag("localParameter", id=each, value=value) for each, value in (local or {}).items())
    kinetics = tag("kineticLaw", maths(law), own and tag("listOfLocalParameters", own)) if law else ""
    sides = side("Reactants", reactants), side("Products", products)
    return tag("reaction", *sides, kinetics, id=name, reversible=True, fast=fast)


def event(trigger, assignments, delay=None, priority=None, persistent=True, initial=True, early=True):
    return tag(
        "event",
        tag("trigger", maths(trigger), initialValue=initial, persistent=persistent),
        tag("priority", maths(priority)) if priority else "",
        tag("delay", maths(delay)) if delay else "",
        tag(
            "listOfEventAssignments",
            *(tag("eventAssignment", maths(formula), variable=name) for name, formula in assignments.items()),
        ),
        useValuesFromTriggerTime=early,
    )


def model(*elements, element="model", more="", **attributes):
    lists = dict.fromkeys(LISTS.values(), "")
    for each in elements:
        for one in each if isinstance(each, list) else [each]:
            lists[LISTS[one[1:].replace(">", " ").split()[0]]] += f"{one}\n"
    parts = (tag(f"listOf{name}", "\n", items) + "\n" for name, items in lists.items() if items)
    return tag(element, "\n", *parts, more, **{"id": "m"} | attributes)


def save(content, path="model.xml", level=3, version=2, **attributes):
    namespace = f"http://www.sbml.org/sbml/level{level}/version{version}" + ("/core" if level == 3 else "")
    text = tag("sbml", "\n", content, xmlns=namespace, level=level, version=version, **attributes)
    Path(path).write_text(f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n')
    return path
