"""Lets a quotient overwrite its divisor, where nothing else can see that array.

NumPy does so by itself for a left operand only. On large arrays a second temporary pushes the first
out of the cache, and costs more than all the checks of the arguments.
"""

from __future__ import annotations

import ast

_ALLOCATING = ("np.add", "np.subtract", "np.multiply")


class ReuseDivisors(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        match node:
            case ast.BinOp(top, ast.Div(), ast.Call(maker)) if ast.unparse(maker) in _ALLOCATING:
                return ast.Call(ast.Name("over", ast.Load()), [top, node.right], [])
        return node
