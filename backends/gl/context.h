#pragma once

#include <epoxy/egl.h>
#include <epoxy/gl.h>

#include "core/backend/device.h"

namespace gpuworth::gl {

/// A GL 4.3 or GLES 3.1 context with no window, current on the thread that made it.
class Context {
 public:
  /// Throws `MethodError` if the display has no such context.
  Context(EGLDisplay display, GlApi api);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  /// Throws `MethodError` if the GPU has been reset, then and at every later call, or if GL has recorded an error.
  void check_execution();

 private:
  EGLDisplay display_;
  EGLContext context_ = EGL_NO_CONTEXT;
  PFNGLGETGRAPHICSRESETSTATUSPROC get_reset_status_ = nullptr;
  GLenum reset_status_ = GL_NO_ERROR;
};

/// "OpenGL 4.3" or "OpenGL ES 3.1".
const char* get_api_name(GlApi api);
std::string get_gl_string(GLenum name);

/// Throws `MethodError` if GL has recorded an error.
void check(std::string_view doing);

}  // namespace gpuworth::gl
