#include "core/results/recorded_operation.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "core/base/text.h"
#include "core/results/shape_json.h"

namespace gpuworth {
namespace {

/// What one kernel run of `result` moves or computes, from its rate in billions per second.
double recover_amount(const ParsedJson& result, const char* rate_key) {
  const double amount =
      result.at(rate_key).get<double>() * result.at("kernel_ms").get<double>() * 1e6 / result.value("operations", 1.0);
  return amount > 0 ? std::min(amount, 1e18) : 0;
}

}  // namespace

RecordedOperation::RecordedOperation(std::string recorded_name, const ParsedJson& report)
    : OperationDescriptor(), name_storage_(std::move(recorded_name)) {
  name = title = name_storage_;
  result_noun = "result";
  element_types = {ElementType::f32};
  get_size = [](const Shape& shape) { return find_problem(shape).size; };
  count_flops = [](const Shape& shape) { return find_problem(shape).flop_count; };
  describe_arrays = [](const Shape& shape) {
    const size_t word_count = std::max<size_t>(1, (find_problem(shape).byte_count + 2) / 4);
    return ArrayDescriptors{
        std::vector(get_owner(shape).input_count_, ArrayDescriptor{"", ElementType::u32, {1, 1, 0}}),
        {ArrayDescriptor{"", ElementType::u32, {1, 1, word_count}}}};
  };

  std::map<size_t, const ParsedJson*> timed_results;
  for (const ParsedJson& result : report.at("results")) {
    if (!result.at("gb_per_s").is_null()) timed_results.emplace(result.at("problem").get<size_t>(), &result);
  }
  const OperationDescriptor* const self = this;
  for (size_t index = 0; index < report.at("problems").size(); ++index) {
    const ParsedJson& json = report.at("problems").at(index);
    if (json.at("op") != name_storage_) continue;
    input_count_ = json.at("inputs").size();
    RecordedProblem problem{parse_shape_json(json, {&self, 1}), {}};
    for (const auto length : std::views::split(json.at("size").get_ref<const std::string&>(), 'x'))
      problem.size.push_back(parse_unsigned(std::string_view(length)).value_or(0));
    if (const auto timed = timed_results.find(index); timed != timed_results.end()) {
      problem.byte_count = static_cast<size_t>(recover_amount(*timed->second, "gb_per_s"));
      problem.flop_count = recover_amount(*timed->second, "gflop_per_s");
    }
    problems_.push_back(std::move(problem));
  }
  // A shape may occur twice, once without a timed result.
  std::ranges::stable_partition(problems_, [](const RecordedProblem& problem) { return problem.byte_count > 0; });
}

const RecordedOperation& RecordedOperation::get_owner(const Shape& shape) {
  return *static_cast<const RecordedOperation*>(shape.operation);
}

RecordedOperation::RecordedProblem RecordedOperation::find_problem(const Shape& shape) {
  const std::vector<RecordedProblem>& problems = get_owner(shape).problems_;
  const auto found = std::ranges::find(problems, shape, &RecordedProblem::shape);
  return found == problems.end() ? RecordedProblem{} : *found;
}

}  // namespace gpuworth
