// For sanitized builds. What an unloaded driver's globals pointed to would be reported as our leak.
extern "C" int dlclose(void* /*library*/) { return 0; }
