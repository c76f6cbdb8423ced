#include "core/operations/matmul/judge.h"

#include <iostream>
#include <iterator>
#include <sstream>

#include "app/cli/arguments.h"
#include "app/cli/commands/commands.h"
#include "app/cli/terminal/terminal.h"
#include "core/io/matrix/text_file.h"
#include "core/operations/matmul/matmul.h"

namespace gpuworth {
namespace {

/// The largest N whose N x N elements are within the limit on an array.
constexpr uint64_t max_judge_side = 46'340;

/// Judges read numbers, not lines, so a line may hold several problems.
std::vector<Problem> parse_judge_line(const std::string& line, size_t line_number) {
  std::istringstream stream(line);
  const std::vector<std::string> words{std::istream_iterator<std::string>(stream), {}};
  if (words.size() % 3 != 0)
    throw InputError("line {}: expected 'N seedA seedB', but found {}", line_number,
                     format_count(words.size(), "word"));
  const auto parse_field = [&](size_t index, const char* name, uint64_t min, uint64_t max) {
    return static_cast<uint32_t>(
        parse_whole_number(fmt::format("line {}: {}", line_number, name), words[index], min, max));
  };
  std::vector<Problem> problems;
  for (size_t i = 0; i < words.size(); i += 3) {
    const uint32_t side = parse_field(i, "N", 1, max_judge_side);
    const uint32_t seed_a = parse_field(i + 1, "seedA", 0, UINT32_MAX);
    problems.push_back(make_judge_problem(side, seed_a, parse_field(i + 2, "seedB", 0, UINT32_MAX)));
  }
  return problems;
}

}  // namespace

ExitCode judge_command(const Options& options) {
  const auto client = open_client(options);
  const std::string method = resolve_method(*client, matmul_operation, options.get_selected_method());
  // Each product runs once, which would never repay trying the transfer modes.
  const Transfer transfer = options.transfer == Transfer::automatic ? Transfer::pageable : options.transfer;
  size_t line_number = 0;
  for (std::string line; std::getline(std::cin, line);) {
    // Concatenated files have a byte-order mark on a later line too.
    if (line.starts_with(byte_order_mark)) line.erase(0, byte_order_mark.size());
    for (const Problem& problem : parse_judge_line(line, ++line_number)) {
      BenchmarkRunner runner(problem, {method, transfer}, selected_method_timeouts.apply_override(options.timeout), 1);
      runner.run_first_call(*client);
      if (const Result& result = runner.get_result(); !runner.can_continue())
        throw MethodError(result.status, "line {}: {}: {}", line_number, method, result.reason);
      print(fmt::format("{}\n", client->compute_signature(runner.get_spec())));
    }
  }
  return was_interrupted() ? ExitCode::interrupted : ExitCode::success;
}

}  // namespace gpuworth
