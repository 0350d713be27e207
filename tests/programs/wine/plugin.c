/* A DLL with one busy function. */
#ifndef NAME
#define NAME even
#endif

__declspec(dllexport) void NAME(void) {
  for (volatile int i = 0; i < 5000000; ++i) continue;
}
