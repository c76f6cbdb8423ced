// Yardstick: CLBlast's SGEMM, as it is shipped.

#include <set>

#include "backends/opencl/api.h"
#include "core/base/shared_library.h"
#include "core/operations/matmul/matmul.h"

namespace gpuworth::opencl {
namespace {

constexpr int row_major = 101;
constexpr int as_stored = 111;
/// Of the tiles of C into which a long product is split.
constexpr size_t max_tile_side = 128;

const SharedLibrary& clblast() {
  static const SharedLibrary library({"libclblast.so.1"}, "install libclblast1");
  return library;
}

/// The part of the batch's outputs that one call computes. Offsets count elements.
struct Block {
  size_t row_count;
  size_t column_count;
  size_t batch_count;
  size_t a_offset;
  size_t b_offset;
  size_t c_offset;

  auto operator<=>(const Block&) const = default;
};

/// All tiles are about equally long, since the splitter extrapolates from the time of any.
size_t get_tile_start(size_t tile_index, size_t length) {
  return tile_index * length / divide_up(length, max_tile_side);
}

Block get_block(const Shape& shape, const gpu::GroupRange& tiles) {
  const size_t left = get_tile_start(tiles.offset[0], shape.n);
  const size_t top = get_tile_start(tiles.offset[1], shape.m);
  const size_t batch_index = tiles.offset[2];
  return {.row_count = get_tile_start(tiles.offset[1] + tiles.count[1], shape.m) - top,
          .column_count = get_tile_start(tiles.offset[0] + tiles.count[0], shape.n) - left,
          .batch_count = tiles.count[2],
          .a_offset = batch_index * get_a_stride(shape) + top * shape.k,
          .b_offset = batch_index * get_b_stride(shape) + left,
          .c_offset = (batch_index * shape.m + top) * shape.n + left};
}

using BlockLauncher = std::function<cl::Event(const Block&)>;

BlockLauncher bind_batch(const cl::CommandQueue& queue, const Shape& shape, const std::vector<cl::Buffer>& buffers) {
  const auto sgemm =
      clblast()
          .function<int(int, int, int, size_t, size_t, size_t, float, cl_mem, size_t, size_t, size_t, cl_mem, size_t,
                        size_t, size_t, float, cl_mem, size_t, size_t, size_t, size_t, cl_command_queue*, cl_event*)>(
              "CLBlastSgemmStridedBatched");
  return [=](const Block& block) {
    cl_command_queue raw_queue = queue();
    cl::Event done;
    check(
        sgemm(row_major, as_stored, as_stored, block.row_count, block.column_count, shape.k, 1, buffers[0](),
              block.a_offset, shape.k, get_a_stride(shape), buffers[1](), block.b_offset, shape.n, get_b_stride(shape),
              0, buffers[2](), block.c_offset, shape.n, shape.m * shape.n, block.batch_count, &raw_queue, &done()),
        "running CLBlast");
    return done;
  };
}

/// With a scratch buffer that is kept, which CLBlast would otherwise allocate on every call.
BlockLauncher bind_single(const cl::CommandQueue& queue, const Shape& shape, const std::vector<cl::Buffer>& buffers) {
  const auto scratch_size =
      clblast()
          .function<int(int, int, int, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t,
                        cl_command_queue*, size_t*)>("CLBlastSGemmTempBufferSize");
  const auto sgemm =
      clblast()
          .function<int(int, int, int, size_t, size_t, size_t, float, cl_mem, size_t, size_t, cl_mem, size_t, size_t,
                        float, cl_mem, size_t, size_t, cl_command_queue*, cl_event*, cl_mem)>(
              "CLBlastSgemmWithTempBuffer");
  return [=, scratch = cl::Buffer(), scratch_bytes = size_t{0},
          sized_blocks = std::set<Block>()](const Block& block) mutable {
    cl_command_queue raw_queue = queue();
    // Offsets and padding decide which operands are copied, so a part can need more than the whole.
    if (sized_blocks.insert(block).second) {
      size_t bytes = 0;
      check(scratch_size(row_major, as_stored, as_stored, block.row_count, block.column_count, shape.k, block.a_offset,
                         shape.k, block.b_offset, shape.n, block.c_offset, shape.n, &raw_queue, &bytes),
            "sizing CLBlast's scratch");
      if (bytes >= scratch_bytes) {
        scratch_bytes = bytes + 4;
        scratch = cl::Buffer(queue.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE, scratch_bytes);
      }
    }
    cl::Event done;
    check(sgemm(row_major, as_stored, as_stored, block.row_count, block.column_count, shape.k, 1, buffers[0](),
                block.a_offset, shape.k, buffers[1](), block.b_offset, shape.n, 0, buffers[2](), block.c_offset,
                shape.n, &raw_queue, &done(), scratch()),
          "running CLBlast");
    return done;
  };
}

}  // namespace

std::string clblast_missing() { return clblast().fault(); }

LibraryCall bind_clblast(const cl::CommandQueue& queue, const Shape& shape, const std::vector<cl::Buffer>& a_b_c) {
  const BlockLauncher launch = (shape.batch > 1 ? bind_batch : bind_single)(queue, shape, a_b_c);
  return {{divide_up(shape.n, max_tile_side), divide_up(shape.m, max_tile_side), shape.batch},
          [=](const gpu::GroupRange& tiles) { return launch(get_block(shape, tiles)); }};
}

}  // namespace gpuworth::opencl
