#include <algorithm>
#include <set>

#include "app/cli/commands/commands.h"
#include "app/cli/terminal/result_table.h"
#include "app/cli/terminal/terminal.h"
#include "app/ui/display.h"
#include "app/ui/system_fonts.h"
#include "app/video/ffmpeg.h"
#include "core/base/text.h"
#include "core/trace/simulator.h"

namespace gpuworth {
namespace {

constexpr Timeouts self_test_timeouts{Seconds(30), Seconds(30)};

void print_finding(std::string_view status, std::string_view subject, std::string_view finding,
                   std::string_view fix = {}) {
  print(fmt::format("{:<8} {:<15} {}\n", status, subject, finding));
  if (!fix.empty()) print(fmt::format("{:24} to fix it: {}\n", "", fix));
}

/// Runs and verifies each of the backend's tuned methods. Returns whether all were correct.
bool run_self_test(BenchmarkClient& client, const BackendDescriptor& backend) {
  std::vector<std::string_view> verified_names;
  for (const OperationDescriptor* operation : client.get_registry().get_operations()) {
    const MethodDescriptor* method = find_tuned_method(backend, *operation);
    if (method == nullptr || !operation->runs_by_default) continue;
    BenchmarkRunner runner({.operation = operation, .size = operation->self_test_size},
                           {method->id, Transfer::pageable}, self_test_timeouts, 1);
    runner.run_first_call(client);
    if (!runner.can_continue()) {
      print_finding("BROKEN", backend.name,
                    fmt::format("{} of {}: {}", operation->name, method->id, runner.get_result().reason),
                    "update the driver, or choose another device with --device");
      return false;
    }
    verified_names.push_back(operation->name);
  }
  const DeviceInfo& device = client.get_device(backend.name);
  const std::string outcome = verified_names.empty() ? "it has no tuned method to verify"
                                                     : fmt::format("{} {} right", join_words(verified_names, "and"),
                                                                   verified_names.size() == 1 ? "is" : "are");
  print_finding("ok", backend.name, fmt::format("{}, {}: {}", format_device_label(device), device.driver, outcome));
  return true;
}

void check_optional_libraries(const BackendDescriptor& backend) {
  // Methods that need the same library share a line.
  std::set<std::string (*)()> reported_checks{nullptr};
  for (const MethodDescriptor& method : backend.methods) {
    if (!reported_checks.insert(method.get_unavailable_reason).second) continue;
    const std::string reason = method.get_unavailable_reason();
    print_finding(reason.empty() ? "ok" : "missing", method.id, reason.empty() ? "its library loads" : reason);
  }
}

void check_drawing() {
  if (Display::is_possible()) {
    print_finding("ok", "window", "a display is there");
  } else {
    print_finding("missing", "window", "there is no display; `render` draws without one", "set DISPLAY, or use ssh -X");
  }
  try {
    print_finding("ok", "render", "draws with " + Display(Display::Kind::offscreen, {}).renderer());
  } catch (const std::runtime_error& error) {
    print_finding("missing", "render", error.what());
  }
  try {
    Ffmpeg::require_installed();
    print_finding("ok", "video", "ffmpeg is on the PATH");
  } catch (const std::runtime_error& error) {
    print_finding("missing", "video", error.what());
  }
}

void check_cjk_fonts() {
  SystemFonts fonts;
  // One character each of Han, kana and Hangul.
  const auto has_font = [&](char32_t character) { return fonts.find_font(character, false) != nullptr; };
  if (std::ranges::all_of(std::array{U'中', U'あ', U'한'}, has_font))
    return print_finding("ok", "fonts", "Chinese, Japanese and Korean text can be drawn");
  print_finding("note", "fonts",
                "the installed fonts lack Chinese, Japanese or Korean characters, which are drawn as ?",
                "install fonts-noto-cjk or fonts-wqy-microhei");
}

}  // namespace

ExitCode doctor_command(const Options& options) {
  const auto client = open_client(options);
  bool are_all_correct = true;
  for (const BackendDescriptor& backend : options.registry->get_backends()) {
    const DeviceList& list = client->list_devices(backend.name);
    if (list.devices.empty()) {
      print_finding("missing", backend.name, list.unavailable_reason, backend.install_hint);
    } else {
      are_all_correct = run_self_test(*client, backend) && are_all_correct;
      check_optional_libraries(backend);
    }
    if (backend.diagnose == nullptr) continue;
    for (const InstallationFault& fault : backend.diagnose(list, options.device_settings.options))
      print_finding(fault.is_limitation ? "note" : "missing", backend.name, fault.description, fault.fix);
  }
  check_drawing();
  check_cjk_fonts();
  const std::string simulator_fault = get_simulator_unavailable_reason();
  print_finding(simulator_fault.empty() ? "ok" : "missing", "explain",
                simulator_fault.empty() ? "Oclgrind traces kernels and checks them for data races" : simulator_fault);
  const auto [config, reason] = client->select_auto_method(*options.get_problem().operation);
  print(fmt::format("\nauto chooses {}: {}.\n", config.method, reason));
  return are_all_correct ? ExitCode::success : ExitCode::failure;
}

}  // namespace gpuworth
