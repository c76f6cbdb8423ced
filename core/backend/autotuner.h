#pragma once

#include <functional>
#include <span>

#include "core/backend/tuning_cache.h"

namespace gpuworth {

/// Runs a variant once, waits for it, and returns its time.
using VariantTimer = std::function<Milliseconds()>;

/// The variants of one method that are plausible for one shape.
struct TuningTask {
  std::string_view method_key;             ///< Tells apart the methods of one device and operation.
  std::vector<std::string> variant_names;  ///< The first is the default.
  Shape sample_shape;                      ///< What is timed: the shape itself, or a reduced one.
  /// Compiles a variant and binds it to `sample_shape`. A `MethodError` rules the variant out.
  std::function<VariantTimer(size_t variant_index)> prepare_variant;
  /// Whether a search that the budget cut short is kept only in memory. The driver's cache then speeds up the next.
  bool repeats_incomplete_search = false;
  /// A short variant is repeated for this long, and its shortest run is one sample.
  Milliseconds min_sample_time{0.3};
};

/// The index of the fastest variant: from the cache, or else by timing them within a small budget.
/// GPUWORTH_VARIANT=N selects variant N modulo their count instead, for tests and benchmarks.
size_t select_variant(TuningCache& cache, const TuningTask& task);

/// Halves the largest dimension, and keeps its alignment, until the problem is within both limits.
Shape reduce_for_tuning(Shape shape, double max_flops, size_t max_bytes);

}  // namespace gpuworth
