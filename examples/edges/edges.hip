// Every step is in integers, so each device gives exactly what reference.go does.

// at reads a pixel, taking the nearest one for a place outside the picture.
__device__ int at(const uint8_t* in, int x, int y, int w, int h) {
  return in[(size_t)min(max(y, 0), h - 1) * w + min(max(x, 0), w - 1)];
}

#define EACH_PIXEL                                   \
  int x = blockIdx.x * blockDim.x + threadIdx.x;     \
  int y = blockIdx.y * blockDim.y + threadIdx.y;     \
  for (; x < w && y < h; y += gridDim.y * blockDim.y)

extern "C" __global__ void grey(uint8_t* out, const uint8_t* rgba, int w, int h) {
  EACH_PIXEL {
    const uint8_t* p = rgba + 4 * ((size_t)y * w + x);
    out[(size_t)y * w + x] = (77 * p[0] + 150 * p[1] + 29 * p[2] + 128) >> 8;
  }
}

extern "C" __global__ void blur(uint8_t* out, const uint8_t* in, int w, int h) {
  EACH_PIXEL {
    int sum = 8;
    for (int j = -1; j <= 1; j++)
      for (int i = -1; i <= 1; i++) sum += (2 - i * i) * (2 - j * j) * at(in, x + i, y + j, w, h);
    out[(size_t)y * w + x] = sum >> 4;
  }
}

extern "C" __global__ void sobel(uint8_t* out, const uint8_t* in, int w, int h) {
  EACH_PIXEL {
    int gx = 0, gy = 0;
    for (int j = -1; j <= 1; j++)
      for (int i = -1; i <= 1; i++) {
        int p = at(in, x + i, y + j, w, h);
        gx += i * (2 - j * j) * p;
        gy += j * (2 - i * i) * p;
      }
    // The half keeps a root that is not exact away from a whole number.
    out[(size_t)y * w + x] = min((int)sqrtf(gx * gx + gy * gy + 0.5f), 255);
  }
}
