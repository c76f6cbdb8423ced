#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/units.h"
#include "core/problem/image_size.h"
#include "core/problem/operands.h"
#include "core/problem/problem.h"
#include "core/problem/shape.h"
#include "core/problem/source.h"

namespace gpuworth {

struct VerificationResult {
  bool is_correct = false;
  double error = 0;                        ///< Relative to float64, in the Frobenius norm; 0 where results are exact.
  std::string summary;                     ///< What was compared, or the first mismatch.
  std::optional<size_t> mismatch_index{};  ///< The element that `summary` names.
  size_t mismatch_output_index = 0;        ///< The output that has that element.
};

/// Whether the device may treat subnormal floats as zero, as GL allows.
enum class Subnormals { kept, may_flush };

struct Range {
  size_t offset = 0;
  size_t size = 0;

  bool operator==(const Range&) const = default;
};

/// A part of a problem that is a problem itself, and the bytes of the whole arrays that it uses.
struct Partition {
  Shape shape;
  PerArray<Range> byte_ranges;
};

/// Partitions start at multiples of this, so that every API can bind them. An input that cannot, such as a flip's,
/// is bound from the multiple before it, and a scalar argument gives the remainder.
constexpr size_t partition_alignment = 512;

/// A small problem on which users' kernels are verified, besides the one that was asked for.
struct EdgeCase {
  Shape shape;
  std::string_view description{};  ///< What is special about it, if its size does not say: "with one A for all".
  size_t partition_count = 1;
};

/// An output that becomes an input of the next step, as a simulation's positions do.
struct StateLink {
  size_t output_index;
  size_t input_index;
};

/// A file that was given with --plugin.
struct PluginFile {
  std::string path;
  std::string source;          ///< As last saved. Empty for a shared library.
  std::string compile_errors;  ///< Of `source`. If there are any, the last version that compiled is in use.
  std::string library_path;    ///< What the workers load.
};

using ColumnListener = std::function<void(size_t column)>;

/// Every fact about one operation. No code outside its directory and the method tables knows which operation it has.
struct OperationDescriptor {
  // Names

  std::string_view name;            ///< On the command line and in files: "matmul".
  std::string_view title;           ///< On the screen: "Matmul".
  std::string_view result_noun;     ///< What one run produces: "product".
  std::string_view shortcut_key{};  ///< Selects it in the window.
  /// Whether `doctor`, and `bench` without a problem, run it. The others share one tab in the window.
  bool runs_by_default = true;

  // Problems

  /// Of the problem; the first is the default. Pixel types make it read images, and the others matrices.
  std::vector<ElementType> element_types;
  bool supports_batch = false;
  /// Whether a file of its kind is opened with it when the user names no operation.
  bool is_default_for_files = false;
  bool reads_files = true;           ///< False if its inputs are only parameters, such as a viewport.
  std::string_view size_syntax;      ///< "N or MxNxK".
  std::vector<size_t> size_lengths;  ///< How many numbers a size may have.
  size_t dimension_count = 2;        ///< How many of n, m and k, in that order, it uses.
  ProblemSize default_size;
  ProblemSize self_test_size;           ///< Small and odd, for `doctor`.
  std::vector<ProblemSize> size_steps;  ///< The stops of the window's slider, ascending.

  /// Sets m, n and k from a size of one of `size_lengths`.
  std::function<Shape(const ProblemSize& size)> make_shape{};
  /// The same from the extents of the input files. Throws `InputError` if they do not fit together.
  std::function<Shape(std::span<const Extent> extents)> make_shape_from_inputs{};
  /// The inverse of `make_shape`.
  ProblemSize (*get_size)(const Shape& shape) = nullptr;
  /// Optional: a shorter size for sentences.
  ProblemSize (*get_short_size)(const Shape& shape) = nullptr;
  /// Optional: a lower bound on the shape from one file's approximate extent, which refuses a huge table early.
  std::optional<Shape> (*estimate_shape)(Extent extent, bool is_only_file) = nullptr;

  // Arrays and arguments

  ArrayDescriptors (*describe_arrays)(const Shape& shape) = nullptr;
  /// What every kernel takes after its buffers, in order.
  std::vector<Scalar> (*get_scalars)(const Partition& partition) = nullptr;
  std::vector<StateLink> state_links{};
  /// Optional: replaces the random numbers or the sample image. The name must satisfy `is_generated_source_name`.
  Source (*generate_input)(const Shape& shape, size_t input_index, uint64_t seed) = nullptr;

  // Cost

  double (*count_flops)(const Shape& shape) = nullptr;
  /// How many input elements a plain loop combines into one output element. Above 1, work grows faster than data.
  size_t (*count_terms_per_output)(const Shape& shape) = [](const Shape&) { return size_t{1}; };

  // Partitioning

  /// Optional: up to `count` partitions of about one size, in the outputs' order.
  std::vector<Partition> (*partition)(const Shape& shape, size_t count) = nullptr;
  /// The most partitions that are worth overlapping in a pipelined transfer.
  size_t (*get_max_pipeline_depth)(const Shape& shape) = [](const Shape&) { return size_t{16}; };

  // Verification

  VerificationResult (*verify)(const Shape& shape, const Operands& operands, Subnormals subnormals) = nullptr;
  /// Optional: reports each wrong element of a row of the first output. Rows are numbered through the whole batch.
  void (*find_mismatches)(const Shape& shape, const Operands& operands, Subnormals subnormals, size_t row,
                          const ColumnListener& on_mismatch) = nullptr;
  std::vector<ElementType> inexact_types{};  ///< Those whose results have a rounding error to report.
  /// Optional. Together they should give every scalar argument a value that matters.
  std::vector<EdgeCase> (*get_edge_cases)(const Shape& requested) = nullptr;

  // Users' kernels

  /// The items that a kernel's threads cover.
  Extent (*get_launch_extent)(const Shape& shape) = [](const Shape& shape) { return shape.get_extent(); };
  size_t default_items_per_thread = 1;
  bool supports_2d_launch = true;  ///< False if the scalar arguments do not tell rows from columns.

  // The Live view

  /// Optional: writes the inputs for `time`, such as a viewport that zooms. `InputAnimator` has the default rules.
  void (*animate_inputs)(const Shape& shape, const Operands& operands, Seconds time) = nullptr;
  /// Optional: draws the outputs as RGBA `pixels`, top row first. The default is the first output as it is, or as a
  /// heat map.
  void (*draw_output)(const Shape& shape, const Operands& operands, ImageSize size,
                      std::span<uint32_t> pixels) = nullptr;
  bool has_drawn_preview = false;  ///< Whether `draw_output` also makes the output's preview in the other views.
  /// Optional: takes the place of `verify` for animated inputs, after the method has passed `verify` on this shape. It
  /// must still cover every element of the outputs.
  VerificationResult (*verify_animated)(const Shape& shape, const Operands& operands, Subnormals subnormals) = nullptr;

  /// Set for a plugin's operation, whose methods and `verify` run the user's code.
  const PluginFile* plugin_file = nullptr;

  [[nodiscard]] bool reads_images() const { return is_pixel(element_types.front()); }
};

using Operations = std::span<const OperationDescriptor* const>;

/// Null if there is none of that name.
const OperationDescriptor* find_operation(Operations operations, std::string_view name);
/// Throws `UnknownOperationError`, which names `option`, if there is none.
const OperationDescriptor& parse_operation(Operations operations, std::string_view option, std::string_view name);
/// "flip, add or matmul".
std::string format_operation_names(Operations operations);

inline ArrayDescriptors describe_arrays(const Shape& shape) { return shape.operation->describe_arrays(shape); }
inline double count_flops(const Shape& shape) { return shape.operation->count_flops(shape); }
inline size_t count_terms_per_output(const Shape& shape) { return shape.operation->count_terms_per_output(shape); }
/// The least that any method moves: each input read once, and each output written once.
size_t count_total_bytes(const Shape& shape);
size_t count_inputs(const OperationDescriptor& operation);
inline size_t get_max_file_count(const OperationDescriptor& operation) {
  return operation.reads_files ? count_inputs(operation) : 0;
}

/// One partition if the operation cannot be split.
std::vector<Partition> partition_problem(const Shape& shape, size_t count);

/// As `--size` takes it: "512x512x512".
std::string format_size(const Shape& shape);
/// For a sentence: "512x512", or "1,000 of 4x4" for a batch.
std::string format_short_size(const Shape& shape);
/// "matmul 4x4x4 f32, batch 1,000".
std::string format_problem_title(const Shape& shape);

}  // namespace gpuworth
