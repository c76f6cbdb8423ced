#include "backends/dsl/recorder.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace gpuworth::portable {
namespace {

using detail::Handle;

/// An endless C++ loop in a kernel would otherwise record until memory is exhausted.
constexpr size_t max_recorded_step_count = 1'000'000;

/// A recording that is to match an earlier one, although one block's body runs no times or twice.
struct Retake {
  const Steps* original = nullptr;
  uint32_t block = no_step;
  bool skips = false;
};

class Recorder {
 public:
  explicit Recorder(Retake retake) : retake_(retake) {}

  Handle add(Operator op, Type type, std::array<Handle, 3> operands, uint32_t detail = 0, std::string_view name = {}) {
    if (steps_.size() >= max_recorded_step_count)
      throw Error("the kernel has over 1,000,000 operations; a C++ loop is unrolled, so use loop() for a long one");
    Step step{.op = op, .type = type, .detail = detail, .block = open_.back(), .name = std::string(name)};
    std::ranges::transform(operands, step.operands.begin(), [&](Handle operand) { return step_of(operand); });
    steps_.push_back(std::move(step));
    return {serial_, static_cast<uint32_t>(steps_.size() - 1)};
  }

  void add_block(Operator op, Type type, std::array<Handle, 3> operands, const std::function<void(Handle)>& body) {
    const Handle opener = add(op, type, operands);
    open_.push_back(opener.step);
    if (opener.step != retake_.block) {
      body(opener);
    } else if (retake_.skips) {
      const auto first = retake_.original->begin() + opener.step + 1;
      steps_.insert(steps_.end(), first, std::find_if(first, retake_.original->end(), [&](const Step& step) {
                      return step.op == Operator::end && step.block == opener.step;
                    }));
    } else {
      body(opener);
      steps_.resize(opener.step + 1);
      body(opener);
    }
    add(Operator::end, {}, {});
    open_.pop_back();
  }

  Steps finish() && {
    if (open_.size() > 1) throw Error("an exception left the body of a when() or loop(), which no device can do");
    return std::move(steps_);
  }

 private:
  [[nodiscard]] uint32_t step_of(Handle value) const {
    if (value.recording == 0) return no_step;
    if (value.recording == serial_ && value.step < steps_.size()) {
      const Step& step = steps_[value.step];
      if (std::ranges::count(open_, step.op == Operator::for_loop ? value.step : step.block) > 0) return value.step;
    }
    throw Error("a value is used outside the when(), loop() or kernel that made it; declare it before, and assign it");
  }

  static inline std::atomic<uint32_t> recordings;
  uint32_t serial_ = 2 * recordings++ + 1;  ///< Odd, so never 0.
  Retake retake_;
  Steps steps_;
  std::vector<uint32_t> open_{no_step};
};

thread_local Recorder* current = nullptr;

Recorder& recorder() {
  if (current == nullptr) throw Error("a kernel's value is used outside the kernel");
  return *current;
}

Steps take(const Call& call, Retake retake = {}) {
  Recorder fresh(retake);
  const auto restore = [outer = current](Recorder*) { current = outer; };
  const std::unique_ptr<Recorder, decltype(restore)> scope(current = &fresh, restore);
  call.record();
  return std::move(fresh).finish();
}

/// A body is recorded once, however often a device will run it, so it must leave no trace on the C++
/// around it. If it does, running it another number of times changes the record.
bool is_repeatable(const Call& call, const Steps& steps) {
  for (uint32_t block = 0; block < steps.size(); ++block) {
    if (!steps[block].opens_block()) continue;
    if (take(call, {&steps, block, true}) != steps) return false;
    if (steps[block].op == Operator::for_loop && take(call, {&steps, block, false}) != steps) return false;
  }
  return take(call) == steps;
}

}  // namespace

Handle detail::record(Operator op, Type type, std::array<Handle, 3> operands, uint32_t detail, std::string_view name) {
  return recorder().add(op, type, operands, detail, name);
}

void detail::record_block(Operator op, Type type, std::array<Handle, 3> operands,
                          const std::function<void(Handle)>& body) {
  recorder().add_block(op, type, operands, body);
}

Steps record_steps(const Call& call) {
  Steps steps = take(call);
  if (!is_repeatable(call, steps)) {
    throw Error("the kernel changes an ordinary C++ variable, which no device can do; make it with id.variable()");
  }
  for (size_t i = 0; i + 1 < steps.size(); ++i) {
    const bool has_else = i + 2 < steps.size() && steps[i + 2].op == Operator::otherwise;
    if (steps[i].op != Operator::when || steps[i + 1].op != Operator::end || has_else) continue;
    throw Error("the body of a when() does nothing; `return` leaves only that lambda, so put the rest inside a when()");
  }
  return steps;
}

}  // namespace gpuworth::portable
