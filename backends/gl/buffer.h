#pragma once

#include "backends/gl/context.h"
#include "backends/gpu/gpu_device.h"

namespace gpuworth::gl {

class GlBuffer final : public gpu::Buffer {
 public:
  explicit GlBuffer(gpu::Memory memory) : Buffer(memory) { glGenBuffers(1, &name_); }
  ~GlBuffer() override { glDeleteBuffers(1, &name_); }

  /// With a `sparse_page`, a large buffer on the device is a sparse one with every page present.
  void allocate(size_t bytes, size_t sparse_page) {
    const auto size = static_cast<GLsizeiptr>(bytes);
    glBindBuffer(GL_COPY_WRITE_BUFFER, name_);
    is_sparse_ = get_memory() == gpu::Memory::device && sparse_page > 0 && bytes >= 16 * mebibyte;
    if (is_sparse_) {
      const auto whole_pages = static_cast<GLsizeiptr>(round_up(bytes, std::max(sparse_page, 2 * mebibyte)));
      glBufferStorage(GL_COPY_WRITE_BUFFER, whole_pages, nullptr, GL_SPARSE_STORAGE_BIT_ARB | GL_DYNAMIC_STORAGE_BIT);
      check("allocating " + format_bytes(bytes));
      glBufferPageCommitmentARB(GL_COPY_WRITE_BUFFER, 0, whole_pages, GL_TRUE);
    } else if (get_memory() == gpu::Memory::device) {
      glBufferData(GL_COPY_WRITE_BUFFER, size, nullptr, GL_STATIC_DRAW);
    } else {
      constexpr GLbitfield access = GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
      glBufferStorage(GL_COPY_WRITE_BUFFER, size, nullptr, access | GL_CLIENT_STORAGE_BIT);
      check("allocating " + format_bytes(bytes));
      host_ = static_cast<std::byte*>(glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, size, access));
    }
    check("allocating " + format_bytes(bytes));
  }

  [[nodiscard]] std::byte* get_host_address() const override { return host_; }
  [[nodiscard]] GLuint name() const { return name_; }
  [[nodiscard]] bool is_sparse() const { return is_sparse_; }

 private:
  GLuint name_ = 0;
  std::byte* host_ = nullptr;
  bool is_sparse_ = false;
};

inline GLuint name_of(const gpu::Buffer& buffer) { return static_cast<const GlBuffer&>(buffer).name(); }

inline bool is_sparse(const gpu::Buffer& buffer) { return static_cast<const GlBuffer&>(buffer).is_sparse(); }

inline void bind_range(GLuint number, const gpu::Binding& binding) {
  const auto [offset, size] = gpu::widen_to_bindable(binding.range, binding.size_multiple);
  glBindBufferRange(GL_SHADER_STORAGE_BUFFER, number, name_of(*binding.buffer), static_cast<GLintptr>(offset),
                    static_cast<GLsizeiptr>(size));
}

}  // namespace gpuworth::gl
