"""The parser's operations on rows of scores, written in LLVM's portable vectors.

They are compiled into the kernels of `tsg.chart`, whose cache does not notice a change here:
touch that file too.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 8


def _row_operation(combine: Callable[..., Any]) -> Any:
    """Make `operation(scores, target, source, gain, width)`, which sets `scores[target:][:width]`.

    `combine(builder, target's lanes, source's lanes, gains)` gives the new lanes. `width` is a
    positive multiple of LANES. Numba's own loops would spend longer on checks and remainders than
    on rows as short as ours.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array, target, source, gain, width = arguments
        data = context.make_array(signature.args[0])(context, builder, array).data
        gains = ir.Constant(ir.VectorType(ir.FloatType(), LANES), ir.Undefined)
        for lane in range(LANES):
            gains = builder.insert_element(gains, gain, ir.IntType(32)(lane))
        entry, loop, done = (
            builder.block,
            builder.append_basic_block(),
            builder.append_basic_block(),
        )
        builder.branch(loop)
        builder.position_at_end(loop)
        lane = builder.phi(width.type)
        places = [
            builder.bitcast(builder.gep(data, [builder.add(row, lane)]), gains.type.as_pointer())
            for row in (target, source)
        ]
        lanes = combine(builder, *(builder.load(place, align=4) for place in places), gains)
        builder.store(lanes, places[0], align=4)
        following = builder.add(lane, width.type(LANES))
        lane.add_incoming(width.type(0), entry)
        lane.add_incoming(following, loop)
        branch = builder.cbranch(builder.icmp_unsigned("<", following, width), loop, done)
        no_unrolling = builder.module.add_metadata(["llvm.loop.unroll.disable"])
        hints = builder.module.add_metadata([no_unrolling, loop.name])
        hints.operands = (hints, no_unrolling)  # LLVM wants a loop's hints to name themselves first
        branch.set_metadata("llvm.loop", hints)
        builder.position_at_end(done)

    def operation(
        context: Any, scores: Any, target: Any, source: Any, gain: Any, width: Any
    ) -> Any:
        return types.void(scores, types.uint64, types.uint64, types.float32, types.uint64), generate

    return intrinsic(operation)


def _best_lanes(builder: Any, old: Any, source: Any, gains: Any) -> Any:
    maximum = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(old.type, [old.type] * 2), f"llvm.maxnum.v{LANES}f32"
    )
    # Promising that there is no NaN makes this one instruction.
    return builder.call(maximum, [old, builder.fadd(source, gains)], fastmath=("nnan", "nsz"))


raise_row = _row_operation(_best_lanes)
copy_row = _row_operation(lambda builder, old, source, gains: source)
fill_row = _row_operation(lambda builder, old, source, gains: gains)
