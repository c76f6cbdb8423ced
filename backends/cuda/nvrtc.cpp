// NVRTC's few declarations are repeated here, so that a toolkit without it still builds the rows.

#include "backends/cuda/nvrtc.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <sstream>

#include "backends/cuda/toolkit.h"
#include "core/base/error.h"

namespace gpuworth::cuda {
namespace {

/// NVRTC opens its builtins by their bare name. Outside the linker's path, that works only if they are loaded already.
SharedLibrary load_nvrtc() {
  SharedLibrary library = toolkit_library("libnvrtc");
  if (!library.fault().empty()) return library;
  int major = 0;
  int minor = 0;
  library.function<int(int*, int*)>("nvrtcVersion")(&major, &minor);
  open_toolkit_file(fmt::format("libnvrtc-builtins.so.{}.{}", major, minor));
  return library;
}

const SharedLibrary& nvrtc() {
  static const SharedLibrary library = load_nvrtc();
  return library;
}

template <class... Parameters>
int status_of(const std::string& function, Parameters... parameters) {
  return nvrtc().function<int(Parameters...)>(function.c_str())(parameters...);
}

template <class... Parameters>
void call(const std::string& function, Parameters... parameters) {
  const int status = status_of(function, parameters...);
  if (status != 0) throw MethodError(Status::failed, "{} returned status {}", function, status);
}

/// `what` is "ProgramLog", "CUBIN" or "PTX".
std::string fetch(void* program, const std::string& what) {
  size_t size = 0;
  call("nvrtcGet" + what + "Size", program, &size);
  std::string bytes(size, '\0');
  call("nvrtcGet" + what, program, bytes.data());
  return bytes;
}

/// In ascending order.
std::vector<int> known_architectures() {
  int count = 0;
  call("nvrtcGetNumSupportedArchs", &count);
  std::vector<int> known(count);
  call("nvrtcGetSupportedArchs", known.data());
  return known;
}

/// PTX declares each on a line of its own, as in `.visible .global .align 4 .b8 cache[4096];`.
std::vector<std::string> find_global_variables(const std::string& ptx) {
  std::vector<std::string> names;
  std::istringstream lines(ptx);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line.substr(0, line.find_first_of("[=;")));
    const std::vector<std::string> declaration{std::istream_iterator<std::string>(words), {}};
    if (line.starts_with('.') && std::ranges::contains(declaration, ".global")) names.push_back(declaration.back());
  }
  return names;
}

}  // namespace

std::string nvrtc_missing() { return nvrtc().fault(); }

Binary compile_with_nvrtc(const std::string& entry, const std::string& text, int architecture, bool is_output_ptx) {
  void* program = nullptr;
  call("nvrtcCreateProgram", &program, text.c_str(), (entry + ".cu").c_str(), 0, nullptr, nullptr);
  const std::unique_ptr<void*, int (*)(void**)> owner(&program, nvrtc().function<int(void**)>("nvrtcDestroyProgram"));
  call("nvrtcAddNameExpression", program, entry.c_str());

  const std::vector<int> known = known_architectures();
  const bool is_known = std::ranges::binary_search(known, architecture);
  const bool is_machine_code = is_known && !is_output_ptx;
  const std::string target =
      fmt::format("-arch={}_{}", is_machine_code ? "sm" : "compute", is_known ? architecture : 75);
  const std::vector options{target.c_str(), "-std=c++20"};
  if (status_of("nvrtcCompileProgram", program, static_cast<int>(options.size()), options.data()) != 0) {
    const std::string log = fetch(program, "ProgramLog");
    throw MethodError(Status::failed, "{} does not compile: {}", entry, log.substr(0, log.find('\0')));
  }
  const char* symbol = nullptr;
  call("nvrtcGetLoweredName", program, entry.c_str(), &symbol);
  return {fetch(program, is_machine_code ? "CUBIN" : "PTX"), symbol, find_global_variables(fetch(program, "PTX"))};
}

}  // namespace gpuworth::cuda
