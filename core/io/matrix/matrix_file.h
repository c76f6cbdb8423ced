#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/base/file.h"
#include "core/problem/source.h"
#include "core/problem/table_options.h"

namespace gpuworth {

using Notices = std::vector<std::string>;
using SharedFile = std::shared_ptr<const InputFile>;

/// A file whose shape is known. Where a header gives it, no number has been read yet, so refusing it costs nothing.
struct MatrixFile {
  Extent extent;
  /// Checks every number, and gives them in C order. What was skipped or rounded adds a notice.
  std::function<Source(Notices&)> load;
  bool is_table = false;  ///< Whether `TableOptions` applied to it.
};

/// Hears the rough extent of a huge table before its rows are counted, and may throw to refuse it.
using EarlyCheck = std::function<void(Extent)>;

/// A .npy file, or Matrix Market or a text table, which may be gzipped. It is known by its contents, and read as f32 or
/// u32.
MatrixFile open_matrix(const std::string& path, ElementType type, const TableOptions& options = {},
                       const EarlyCheck& check = {});
/// In lower case, and ".csv" for "a.csv.gz".
std::string get_format_extension(const std::filesystem::path& path);
bool is_u32_npy(const std::string& path);

MatrixFile open_npy(const SharedFile& file, ElementType type);
MatrixFile open_matrix_market(const SharedFile& file, ElementType type);
MatrixFile open_table(const SharedFile& file, ElementType type, const TableOptions& options, const EarlyCheck& check);

/// `stored` reads the elements of its extent with the first index running fastest, as Fortran keeps them.
Source from_column_major(Source stored);

}  // namespace gpuworth
