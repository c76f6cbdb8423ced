#include "core/base/shared_library.h"

#include <dlfcn.h>

#include "core/base/error.h"

namespace gpuworth {

SharedLibrary::SharedLibrary(const std::vector<std::string>& names, const std::string& remedy) {
  for (const std::string& name : names) {
    handle_ = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (handle_ != nullptr) return;
  }
  fault_ = fmt::format("cannot load {}: {}", names.front(), remedy);
}

void* SharedLibrary::address_of(const char* name) const {
  if (handle_ == nullptr) throw MethodError(Status::unavailable, "{}", fault_);
  void* address = dlsym(handle_, name);
  if (address == nullptr) throw MethodError(Status::unavailable, "the library has no {}", name);
  return address;
}

}  // namespace gpuworth
