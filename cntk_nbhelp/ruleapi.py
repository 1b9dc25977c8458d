"""This module holds all that a rule imports, besides `facts/` and `files/`. `docs/rules.md` describes it."""

# ruff: noqa: F401
from cntk_nbhelp import edits, live
from cntk_nbhelp.context.base import Context
from cntk_nbhelp.context.cell import CellContext
from cntk_nbhelp.context.crash import CrashContext
from cntk_nbhelp.context.error import Argument, ErrorContext
from cntk_nbhelp.context.finding import Finding, FixDraft, safe_if
from cntk_nbhelp.context.inspection import InspectionContext
from cntk_nbhelp.context.names import reachable
from cntk_nbhelp.diagnosis import REVIEW, SAFE, Comparison, Excerpt, Side, Table
from cntk_nbhelp.inspection.nodes import Node
from cntk_nbhelp.live.values import UNKNOWN
from cntk_nbhelp.prose import clip, code, counted, figure, listed, percent
from cntk_nbhelp.semantic import containers, handovers, loops, roles, uses
from cntk_nbhelp.semantic.bindings import Binding, bindings_at_hand, bindings_in
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.program import asked_once
from cntk_nbhelp.syntax.changes import TextEdit, ref
