#include "core/base/temporary_directory.h"

#include <cstdlib>
#include <system_error>

namespace gpuworth {

TemporaryDirectory::TemporaryDirectory(const std::filesystem::path& parent) {
  std::string name = std::filesystem::absolute(parent / ".gpuworth-XXXXXX");
  if (mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot write in " + std::filesystem::path(name).parent_path().string());
  }
  path_ = name;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace gpuworth
