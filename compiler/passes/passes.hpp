#pragma once

#include "compiler/ir/rewriter.hpp"
#include "module/description.hpp"
#include "module/isa.hpp"
#include "module/mode.hpp"
#include "module/vectorisation.hpp"

/// Each pass copies a function and drops what is dead. `pipeline.cpp` puts them in order, and
/// docs/architecture.md lists the rewrites that change rounding.
namespace kernelc::passes {

/// Replaces each `derivative` by forward-mode tangents, which are formed only where they are not structurally
/// 0.
[[nodiscard]] ir::Function differentiate(const ir::Function& function);

struct Reversal {
  bool is_nested = false;             ///< it will differentiate the tangents
  std::optional<std::int64_t> probe;  ///< a direction in which all that it is by moves
};

/// Likewise, but keeps the marks that reverse mode heeds too, such as `hold`.
[[nodiscard]] ir::Function differentiate_before(const ir::Function& function, const Reversal& reversal);

/// The way that `differentiate` takes where it would otherwise copy much code for each of many directions.
/// Needs: limits resolved, no derivative of a derivative, and none in a direction from `directions` on.
[[nodiscard]] ir::Function differentiate_in_loops(const ir::Function& function, std::int64_t directions);

/// The first part of `differentiate`. Where a formula reaches 0 through a pole or a root, as `1 / (1 + K /
/// x)` or `sqrt(x^4)` at 0, it gets the derivatives of an equal formula that has neither. No value changes.
/// `is_nested` says that there are derivatives of derivatives.
[[nodiscard]] ir::Function resolve_limits(const ir::Function& function, bool is_nested);

/// These do likewise for a region that `into` has captured, and give its yields. Such derivatives guide a
/// solver, which can do without limits unless the model has a `diff`, so only then does the second take them.
/// But one term of a Jacobian that has levelled off must not spoil the others.
[[nodiscard]] ir::Values splice_with_limits(const ir::Function& captured, ir::Builder& into);
[[nodiscard]] ir::Values splice_differentiated(const ir::Function& captured, ir::Builder& into,
                                               bool is_jacobian);

/// Turns each buffer with rows into a scratch result, since only the runtime knows its length. The passes
/// below take no such buffer.
[[nodiscard]] ir::Function place_row_buffers(ir::Function function, std::vector<ResultInfo>& results);

/// Writes small constant powers as products and roots, removes identities, and turns branches that cost less
/// than a test into selects.
[[nodiscard]] ir::Function simplify(const ir::Function& function);
/// These keep the branches. The second copies a region that `into` has captured.
[[nodiscard]] ir::Function simplify_arithmetic(const ir::Function& function);
[[nodiscard]] std::unique_ptr<ir::Rewriter> make_simplifier(const ir::Function& captured, ir::Builder& into);

/// Forms fused multiply-adds, and multiplies by the reciprocals of what is constant through the steps,
/// wherever the change in rounding can reach nothing but a solver's sums: never a comparison, the edge of a
/// function's domain, or a result.
[[nodiscard]] ir::Function relax_rounding(const ir::Function& function, bool has_fma);

/// Writes a division by a square root, or by a power of one, as products, in the places where
/// `relax_rounding` may change rounding. A target whose `rsqrt_guess` has `guessed_bits` needs no division at
/// all. Another takes one, which pays only where several quotients share it.
[[nodiscard]] ir::Function invert_roots(const ir::Function& function, std::optional<int> guessed_bits);

/// Finds the largest of several f64 quotients by comparing cross products, and divides only that one. Where a
/// product might not be a normal number, or a denominator is not positive, it divides them all.
[[nodiscard]] ir::Function divide_once(const ir::Function& function);

/// Writes each tree of `min` or `max` as comparisons and selects, with one test for NaN.
/// With `compares_bits`, the largest of several variable f64s that are never negative is found by their bits,
/// as ints.
[[nodiscard]] ir::Function expand_extremes(const ir::Function& function, bool compares_bits);

/// A solver probes for values that are not finite by whether a sum of `x * 0` is 0. This reads the exponents
/// of f64s instead, as ints.
[[nodiscard]] ir::Function probe_by_bits(const ir::Function& function);

/// Writes `rough_pow`, `rsqrt` and, without hardware for it, `fma` in what a CPU's vector unit does well, and
/// pairs the sine and the cosine of one angle.
[[nodiscard]] ir::Function expand_for_cpu(const ir::Function& function, Isa isa);

/// Where one buffer is copied whole to another, and the two never need to hold different contents, makes them
/// one and drops the copy. So an array whose old value is dead is updated in place.
[[nodiscard]] ir::Function coalesce_buffers(ir::Function function);

/// Where a slice of a buffer is copied out, changed and copied back, changes it where it lies.
/// Needs: `coalesce_buffers` done.
[[nodiscard]] ir::Function edit_slices(ir::Function function);

/// Where only a few elements of a temporary array are read, as of a row or of `2 * a`, works out just those.
[[nodiscard]] ir::Function inline_elements(ir::Function function);

/// Adds the task `abi::shared_work`, which does what depends on inputs alone if all samples share those
/// inputs; a sample does it otherwise, with the same operations. The task also tests each `demand` that it
/// can. Tables are filled on the CPU, so for a GPU their tasks are dropped.
[[nodiscard]] ir::Function share_work(const ir::Function& function, Device device);

/// Does a long loop only once, if it gives the same in every iteration of a loop around it, or in every step.
/// Needs: `share_work` done, to which all that this keeps in buffers would seem to be a sample's own.
[[nodiscard]] ir::Function hoist_loops(ir::Function function);

/// Keeps the results of a step's long loop until what it reads has changed, if only rare branches change
/// that. Needs: `hoist_loops` done.
[[nodiscard]] ir::Function memoise_loops(ir::Function function);

/// Moves the arithmetic of a step's rare branches into the arms that read it, with a copy for each. A saved
/// value then pays only for the part of an interpolant that it needs.
[[nodiscard]] ir::Function sink(const ir::Function& function);

/// Moves a load ahead of the innermost loop if that changes neither its position nor its buffer. Once the
/// loop around that one has the lanes, such a load may be a gather.
[[nodiscard]] ir::Function hoist_loads(const ir::Function& function);

/// Gives each of `lanes` iterations a lane, in the loops where `ir/loop_plan.hpp` expects a gain. What one
/// iteration hands to the next is still worked out in order, so no bit changes and a search finds the same
/// hit.
[[nodiscard]] ir::Function vectorise_loops(const ir::Function& function, int lanes);

/// After that, writes each position that moves evenly from lane to lane as one `lane_index`. The lanes can
/// then load or store together.
[[nodiscard]] ir::Function find_strides(const ir::Function& function);

/// Turns each branch and loop on which lanes may disagree into one that runs if any lane needs it, with
/// selects and masked stores to keep the others' values. Leaves only control that all lanes share.
[[nodiscard]] ir::Function mask_lanes(const ir::Function& function, Vectorisation vectorisation);

/// Lets no sample wait to share rare work. That pays only with many lanes.
[[nodiscard]] ir::Function drop_waits(const ir::Function& function);

/// Only drops what is dead.
[[nodiscard]] ir::Function prune(const ir::Function& function);

}  // namespace kernelc::passes
