#include "backends/runtime/llvm_clash.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <fstream>

#include "core/base/units.h"

namespace gpuworth::portable {
namespace {

namespace fs = std::filesystem;

/// The names of the libraries that a library needs lie near its start.
std::string llvm_needed_by(const fs::path& library) {
  std::string start(mebibyte, '\0');
  std::ifstream(library, std::ios::binary).read(start.data(), std::ssize(start));
  const size_t found = start.find("libLLVM");
  return found == std::string::npos ? "" : start.substr(found, start.find('\0', found) - found);
}

std::string llvm_of_mesa(const fs::path& libraries) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(libraries, ignored)) {
    if (entry.path().filename().string().starts_with("libgallium")) return llvm_needed_by(entry);  // From Mesa 24.2.
  }
  return llvm_needed_by(libraries / "dri/swrast_dri.so");
}

}  // namespace

std::string llvm_clash(const fs::path& libraries) {
  const std::string of_pocl = llvm_needed_by(libraries / "libpocl.so.2");
  const std::string of_mesa = llvm_of_mesa(libraries);
  if (of_pocl.empty() || of_mesa.empty() || of_pocl == of_mesa) return {};
  return fmt::format("PoCL uses {} and Mesa {}, which can abort a process that loads both", of_pocl, of_mesa);
}

bool has_loaded_llvm() {
  const auto is_llvm = [](dl_phdr_info* library, size_t /*size*/, void* /*data*/) {
    return std::string_view(library->dlpi_name).find("libLLVM") != std::string_view::npos ? 1 : 0;
  };
  return dl_iterate_phdr(is_llvm, nullptr) != 0;
}

fs::path system_libraries() {
  Dl_info c_library{};
  if (dladdr(dlsym(RTLD_DEFAULT, "getpid"), &c_library) == 0) return {};
  return fs::path(c_library.dli_fname).parent_path();
}

}  // namespace gpuworth::portable
