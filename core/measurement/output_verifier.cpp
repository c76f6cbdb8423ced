#include "core/measurement/output_verifier.h"

#include <algorithm>
#include <numeric>

#include "core/base/file.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/operations/mismatch_map.h"

namespace gpuworth {
namespace {

/// One for the whole problem's output and one for its partitions', which can take other kernels.
constexpr size_t max_cached_result_count = 2;
constexpr ImageSize drawn_preview_size{800, 450};

}  // namespace

size_t compute_digest(const std::vector<std::span<std::byte>>& arrays) {
  size_t digest = 0;
  for (const std::span<std::byte> bytes : arrays) {
    std::vector<size_t> hashes(divide_up(bytes.size(), mebibyte));
    parallel_ranges(bytes.size(), mebibyte, [&](size_t begin, size_t end) {
      hashes[begin / mebibyte] = std::hash<std::string_view>{}(as_text(bytes.subspan(begin, end - begin)));
    });
    digest = std::accumulate(hashes.begin(), hashes.end(), digest, random_bits);
  }
  return digest;
}

OutputVerifier::OutputVerifier(Run& run, const Shape& shape, Subnormals subnormals, bool watches_inputs)
    : run_(run), shape_(shape), subnormals_(subnormals) {
  if (watches_inputs) input_digest_ = compute_digest(run.get_host_operands().inputs);
}

void OutputVerifier::poison_outputs() {
  // 0xFF makes NaNs. Alternating with 0xFE leaves no value that an unwritten element could hide behind.
  poison_pattern_ ^= std::byte{1};
  run_.poison(poison_pattern_);
}

VerificationResult OutputVerifier::verify(const std::function<void()>& on_recompute) {
  VerificationResult result = compare_outputs(on_recompute);
  if (result.mismatch_index && holds_poison(result.mismatch_output_index, *result.mismatch_index))
    result.summary += "; the element was probably never written";
  return result;
}

bool OutputVerifier::holds_poison(size_t output_index, size_t element_index) const {
  const size_t element_bytes = size_of(describe_arrays(shape_).outputs.at(output_index).type);
  const std::span<std::byte> output = run_.get_host_operands().outputs.at(output_index);
  return std::ranges::all_of(output.subspan(element_index * element_bytes, element_bytes),
                             [&](std::byte value) { return value == poison_pattern_; });
}

VerificationResult OutputVerifier::compare_outputs(const std::function<void()>& on_recompute) {
  const Operands operands = get_verified_operands();
  if (input_digest_ && input_digest_ != compute_digest(run_.get_host_operands().inputs))
    return {false, 0, "wrote to its inputs"};
  if (!run_.are_guards_intact(poison_pattern_)) return {false, 0, "wrote outside its output"};
  if (is_animated_ && shape_.operation->verify_animated != nullptr)
    return shape_.operation->verify_animated(shape_, operands, subnormals_);
  if (is_animated_ || count_terms_per_output(shape_) == 1)
    return shape_.operation->verify(shape_, operands, subnormals_);

  // Recomputing costs far more than seeing that the output is the very one that was verified before.
  const size_t digest = compute_digest(operands.outputs);
  if (const auto cached = results_by_output_digest_.find(digest); cached != results_by_output_digest_.end())
    return cached->second;
  on_recompute();
  VerificationResult result = shape_.operation->verify(shape_, operands, subnormals_);
  if (results_by_output_digest_.size() < max_cached_result_count) results_by_output_digest_.emplace(digest, result);
  return result;
}

void OutputVerifier::accept_current_inputs() {
  results_by_output_digest_.clear();
  if (input_digest_) input_digest_ = compute_digest(run_.get_host_operands().inputs);
}

void OutputVerifier::retain_linked_inputs() {
  for (const StateLink link : shape_.operation->state_links) {
    const std::span<std::byte> input = run_.get_host_operands().inputs.at(link.input_index);
    parallel_copy(input, (retained_inputs_[link.input_index] = HostMemory(input.size())).bytes().data());
  }
}

Operands OutputVerifier::get_verified_operands() const {
  Operands operands = run_.get_host_operands();
  for (const auto& [index, memory] : retained_inputs_) operands.inputs.at(index) = memory.bytes();
  return operands;
}

SharedPreview OutputVerifier::make_output_preview() const {
  const ArrayDescriptor output = describe_arrays(shape_).outputs.front();
  if (shape_.operation->has_drawn_preview) {
    Preview preview{ElementType::rgba8, output.extent, drawn_preview_size.height, drawn_preview_size.width,
                    std::vector<uint32_t>(drawn_preview_size.get_pixel_count())};
    shape_.operation->draw_output(shape_, run_.get_host_operands(), drawn_preview_size, preview.cells);
    return std::make_shared<const Preview>(std::move(preview));
  }
  return make_preview(source_viewing("output", output.type, output.extent, run_.get_host_operands().outputs.front()));
}

void OutputVerifier::attach_evidence(SampleBatch& batch) const {
  if (batch.verification.is_correct) return;
  batch.wrong_output_preview = make_output_preview();
  if (const auto index = batch.verification.mismatch_index; index && batch.verification.mismatch_output_index == 0)
    batch.mismatch_map = make_mismatch_map(shape_, get_verified_operands(), subnormals_, *index);
}

}  // namespace gpuworth
