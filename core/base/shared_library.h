#pragma once

#include <string>
#include <vector>

namespace gpuworth {

/// An optional library, opened at run time. It stays loaded: such libraries own threads and contexts.
class SharedLibrary {
 public:
  /// Opens the first of `names` that exists. `remedy` says how to get it.
  SharedLibrary(const std::vector<std::string>& names, const std::string& remedy);

  /// Why it could not be opened, or nothing.
  [[nodiscard]] const std::string& fault() const { return fault_; }

  template <class Signature>
  Signature* function(const char* name) const {
    return reinterpret_cast<Signature*>(address_of(name));
  }

 private:
  void* address_of(const char* name) const;

  void* handle_ = nullptr;
  std::string fault_;
};

}  // namespace gpuworth
