// What generated code and its copy of device.h need on OpenCL. This is C++ too, and is translated with them.
//
// These primitives need no declaration:
//
//   __pure<T>("text", ...)    an expression in OpenCL C, with the other arguments for $0, $1 and so on
//   __effect<T>("text", ...)  the same, evaluated once and in its place; with no T it is a statement
//   __bytes<T>(x)             the bytes of x, cut short or followed by zeros
//   __space(p), __in(p, s)    the number of a pointer's space, and the pointer as OpenCL's own in that space
//   __shared<T>(number)       a pointer to a variable of the block; __dynamic<T>() is to the launch's
//   __wait("whom")            ends the thread's round: see threads.cl

struct dim3 { unsigned x, y, z; };
#define AXES(name, v) constexpr dim3 name = {__pure<unsigned>(#v ".x"), __pure<unsigned>(#v ".y"), __pure<unsigned>(#v ".z")};
AXES(threadIdx, ambi_local_id) AXES(blockIdx, ambi_group_id) AXES(blockDim, ambi_local_size) AXES(gridDim, ambi_num_groups)

namespace ambi { constexpr int warp_size = AMBI_WARP_SIZE; }

void __syncthreads() { __wait("AMBI_BLOCK"); }
void __threadfence() { __effect("ambi_fence()"); }
void __threadfence_system() { __threadfence(); } // the host reads only when the kernel has ended

template <class Chars> void __print(const Chars& chars) {
  for (int i = 0; chars[i]; i++) __effect("printf(\042%c\042, $0)", chars[i]);
}

// OpenCL has atomic operations on global and local memory. No other thread can write the rest.
#define ATOMIC(op, operands, ...) \
  const char* call = sizeof(T) == 4 ? "atomic_" #op operands : "atom_" #op operands; \
  if (__space(p) == 0) return __effect<T>(call, __in(p, 0), __VA_ARGS__); \
  if (__space(p) == 1) return __effect<T>(call, __in(p, 1), __VA_ARGS__); \
  T old = *p;
#define UPDATE(name, op, result) template <class T> T name(T* p, T v) { ATOMIC(op, "($0, $1)", v) *p = result; return old; }
UPDATE(atomicExch, xchg, v) UPDATE(atomicAdd, add, old + v)
UPDATE(atomicAnd, and, old & v) UPDATE(atomicOr, or, old | v) UPDATE(atomicXor, xor, old ^ v)
UPDATE(atomicMin, min, v < old ? v : old) UPDATE(atomicMax, max, v > old ? v : old)
template <class T> T atomicCAS(T* p, T want, T v) { ATOMIC(cmpxchg, "($0, $1, $2)", want, v) if (old == want) *p = v; return old; }
template <class T> T __load(T* p) { ATOMIC(add, "($0, $1)", T(0)) return old; }
template <class Word, class T> T __add_float(T* p, T v) {
  for (Word old = 0, seen;; old = seen) {
    seen = atomicCAS((Word*)p, old, __bytes<Word>(__bytes<T>(old) + v));
    if (seen == old) return __bytes<T>(old);
  }
}
float atomicAdd(float* p, float v) { return __add_float<unsigned>(p, v); }
double atomicAdd(double* p, double v) { return __add_float<unsigned long long>(p, v); }

#define UNARY(T, name, f) T name(T x) { return __pure<T>(#f "($0)", x); }
#define BINARY(T, name, f) T name(T x, T y) { return __pure<T>(#f "($0, $1)", x, y); }
#define BOTH(ARITY, name) ARITY(double, name, name) ARITY(float, name##f, name)
BOTH(UNARY, acos) BOTH(UNARY, acosh) BOTH(UNARY, asin) BOTH(UNARY, asinh) BOTH(UNARY, atan) BOTH(UNARY, atanh)
BOTH(UNARY, cbrt) BOTH(UNARY, ceil) BOTH(UNARY, cos) BOTH(UNARY, cosh) BOTH(UNARY, erf) BOTH(UNARY, erfc)
BOTH(UNARY, exp) BOTH(UNARY, exp2) BOTH(UNARY, expm1) BOTH(UNARY, fabs) BOTH(UNARY, floor) BOTH(UNARY, lgamma)
BOTH(UNARY, log) BOTH(UNARY, log10) BOTH(UNARY, log1p) BOTH(UNARY, log2) BOTH(UNARY, logb) BOTH(UNARY, rint)
BOTH(UNARY, round) BOTH(UNARY, sin) BOTH(UNARY, sinh) BOTH(UNARY, sqrt) BOTH(UNARY, tan) BOTH(UNARY, tanh)
BOTH(UNARY, tgamma) BOTH(UNARY, trunc)
BOTH(BINARY, atan2) BOTH(BINARY, copysign) BOTH(BINARY, fmod) BOTH(BINARY, hypot) BOTH(BINARY, pow) BOTH(BINARY, remainder)
double fma(double x, double y, double z) { return __pure<double>("fma($0, $1, $2)", x, y, z); }
float fmaf(float x, float y, float z) { return __pure<float>("fma($0, $1, $2)", x, y, z); }
double ldexp(double x, int e) { return __pure<double>("ldexp($0, $1)", x, e); }
double frexp(double x, int* e) { return __effect<double>("frexp($0, $1)", x, e); }

// OpenCL's native_ functions promise no accuracy at all.
UNARY(float, __expf, exp) UNARY(float, __logf, log) UNARY(float, __sinf, sin) UNARY(float, __cosf, cos)

UNARY(unsigned, __clz, clz) UNARY(unsigned long long, __clzll, clz)
UNARY(unsigned, __popc, popcount) UNARY(unsigned long long, __popcll, popcount)
BINARY(unsigned, __umulhi, mul_hi) BINARY(unsigned long long, __umul64hi, mul_hi)
unsigned __brev(unsigned x) {
  x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
  x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
  x = (x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f);
  x = (x & 0x00ff00ff) << 8 | (x >> 8 & 0x00ff00ff);
  return x << 16 | x >> 16;
}
unsigned long long __brevll(unsigned long long x) { return (unsigned long long)__brev(x) << 32 | __brev(x >> 32); }
float __uint_as_float(unsigned x) { return __bytes<float>(x); }

// OpenCL lacks the next six functions.
constexpr double __pi = 3.141592653589793;
constexpr double __infinity = __bytes<double>(0x7ff0000000000000ULL);

// The x, not negative, with erf(x) = a and erfc(x) = c: Winitzki's estimate, and then Halley's method.
double __invert_erf(double a, double c) {
  if (!(c > 0)) return c == 0 ? __infinity : __infinity - __infinity;
  double w = -log(c * (2 - c)), t = 4.33 - w / 2, x = a < 0.5 ? a : sqrt(sqrt(t * t + w / 0.147) - t);
  for (int i = 0; i < 6; i++) {
    double step = (a < 0.5 ? erf(x) - a : c - erfc(x)) * (sqrt(__pi) / 2) / exp(-x * x);
    x -= step / (1 + x * step);
  }
  return x;
}
double erfinv(double y) { return copysign(__invert_erf(fabs(y), 1 - fabs(y)), y); }
double erfcinv(double y) { return copysign(__invert_erf(fabs(1 - y), y < 1 ? y : 2 - y), 1 - y); }

// J and Y of the order 0 or 1, for an x that is not negative.
struct __bessels { double j, y; };
__bessels __bessel(int order, double x) {
  if (x == __infinity) return {0, 0};
  if (!(x < 25)) { // Hankel's expansion
    double p = 1, q = 0, term = 1;
    for (int k = 1; k < 30; k++) {
      term *= (4 * order - (2 * k - 1) * (2 * k - 1)) / (8 * k * x);
      if (k & 1) q += k & 2 ? -term : term;
      else p += k & 2 ? -term : term;
    }
    double s = sin(x), c = cos(x), u = order ? s - c : s + c, v = order ? -s - c : s - c, scale = sqrt(__pi) * sqrt(x);
    return {(p * u - q * v) / scale, (p * v + q * u) / scale};
  }
  double l = log(x) - 0.11593151565841245; // of x/2, plus Euler's constant
  if (x < 1e-9) return {order ? x / 2 : 1, 2 / __pi * (order ? -1 / x : l)};
  // Miller's recurrence, down from an order where J is negligible, and Neumann's series for Y.
  double above = 0, even = 1, norm = 0, series = 0;
  for (int k = int(x) + 10; k > 0; k--) {
    double below = 4 * k / x * even - above;
    norm += 2 * even, series += (order ? below - above : -2 * even) / (k & 1 ? -k : k);
    above = below, even = (4 * k - 2) / x * below - even;
  }
  norm += even;
  double j = (order ? above : even) / norm;
  return {j, 2 / __pi * (l * j + (order ? series - even / x : series) / norm)};
}
double j0(double x) { return __bessel(0, fabs(x)).j; }
double j1(double x) { return (x < 0 ? -1 : 1) * __bessel(1, fabs(x)).j; }
double y0(double x) { return __bessel(0, x).y; }
double y1(double x) { return x < 0 ? __infinity - __infinity : __bessel(1, fabs(x)).y; }
#define NARROW(name) float name##f(float x) { return name(x); }
NARROW(erfinv) NARROW(erfcinv) NARROW(j0) NARROW(j1) NARROW(y0) NARROW(y1)

// Each of these takes the place of all that has its name in the namespace go.
namespace replacements {

template <class T, long long N> struct array {
  T data[N + !N]; // C has no empty array
  T& operator[](int64 i) { return data[i]; }
};
template <class T, long long N> bool operator==(const array<T, N>& a, const array<T, N>& b) {
  for (int64 i = 0; i < N; i++) if (!(a[i] == b[i])) return false;
  return true;
}
template <class T> bool operator==(complex<T> a, complex<T> b) { return a.re == b.re && a.im == b.im; }
bool operator==(string a, string b) { return compare(a, b) == 0; }
template <class T> using span = slice<T>;

void fail(context& ctx, const char* site, uint64 a, uint64 b = 0, uint64 c = 0, uint64 d = 0) {
  ctx.failed = true, ctx.site = site, ctx.values[0] = a, ctx.values[1] = b, ctx.values[2] = c, ctx.values[3] = d;
}
void report_if_failed(context& ctx) {
  if (ctx.failed) report(ctx.failures, ctx.site, ctx.values[0], ctx.values[1], ctx.values[2], ctx.values[3]);
}

template <class T> auto word_for(T x) {
  if constexpr (sizeof(T) == 8) return uint64(0);
  else return uint32(0);
}
template <class T> using word = decltype(word_for(T{}));
template <class To, class From> To cast(From x) { return __bytes<To>(x); }
template <class To, class From> To as(From x) { return __bytes<To>(x); }

uint32 hide(uint32 x) { return __pure<uint32>("ambi_hide($0)", x); }
template <class T> T wrap(word<T> x) { return sizeof(T) == 2 ? T(hide(x)) : T(x); }
template <class T> T negate(T x) { return T(__pure<uint32>("ambi_negate($0)", uint32(x))); }
template <class T> auto compared(T x) {
  if constexpr (sizeof(T) == 2) return int32(hide(x));
  else return +x;
}
template <class T> T rounded(T x) { return x; }
template <class T> T unfused_mul(T x, T y) { return x * y; }

template <class T, int N> int vector_alignment() {
  int bytes = N * sizeof(T);
  return (bytes & -bytes) < 16 ? bytes & -bytes : 16;
}
template <class T, int N> struct alignas(vector_alignment<T, N>()) vector { T all[N]; };
template <int N, class T> bool vector_aligned(slice<T> x, int64 i) { return uint64(x.data + i) % vector_alignment<T, N>() == 0; }
template <int N, class T> void vector_load(slice<T> own, slice<T> x, int64 i) {
  vector<T, N> v = *(vector<T, N>*)(x.data + i);
  for (int k = 0; k < N; k++) own[k] = v.all[k];
}
template <int N, class T> void vector_store(slice<T> own, slice<T> x, int64 i) {
  vector<T, N> v = {};
  for (int k = 0; k < N; k++) v.all[k] = own[k];
  *(vector<T, N>*)(x.data + i) = v;
}

template <class T, long long N, int Number> shared_array<T, N>& shared() { return *__shared<shared_array<T, N>>(Number); }
constexpr sixteen_bytes* dynamic_memory = __dynamic<sixteen_bytes>();

void sync_warp() { __wait("AMBI_WARP"); }
void offer(uint32 word) { __effect("*ambi_offer = $0", word); sync_warp(); }
uint32 offered(uint32 lane) { return __effect<uint32>("ambi_offered[$0]", rank() & -warp_size | lane); }

typedef int direction;
constexpr int from = 0; constexpr int up = 1; constexpr int down = 2; constexpr int across = 3;
template <direction D, class T> T shuffle(T v, int64 n) {
  uint32 own = rank() % warp_size, k = n & (warp_size - 1);
  uint32 other = D == from ? k : D == up ? own - k : D == down ? own + k : own ^ k, lane = other < warp_size ? other : own;
  if constexpr (sizeof(T) <= 4) {
    offer(as<uint32>(v));
    return as<T>(offered(lane));
  } else {
    auto words = as<array<uint32, (sizeof(T) + 3) / 4>>(v);
    for (int i = 0; i < sizeof words / 4; i++) offer(words[i]), words[i] = offered(lane);
    return as<T>(words);
  }
}

// Offers a word, and returns the lanes that offer the wanted one. That is not 0, as for a thread that has ended.
uint64 peers(uint32 word, uint32 wanted) {
  offer(word);
  uint32 left = blockDim.x * blockDim.y * blockDim.z - (rank() & -warp_size);
  uint64 lanes = 0;
  for (uint32 lane = 0; lane < warp_size && lane < left; lane++) lanes |= uint64(offered(lane) == wanted) << lane;
  return lanes;
}
uint64 ballot(bool vote) { return peers(vote, 1); }
template <class Results> Results match(uint32 digit) {
  uint64 same = peers(digit + 1, digit + 1), own = 1ULL << rank() % warp_size;
  return {int32(__popcll(same & (own - 1))), same >> 1 < own};
}

template <class T> T load_word(T* p) { return __load(p); }
template <class T> void store_word(T* p, T v) { atomicExch(p, v); }

uint16 to_half(float32 x) {
  uint16 bits;
  __effect("vstore_half_rte($0, 0, (__private half*)$1)", x, &bits);
  return bits;
}
float32 from_half(uint16 bits) { return __effect<float32>("vload_half(0, (__private half*)$0)", &bits); }
uint16 to_bfloat16(float32 x) {
  uint32 bits = as<uint32>(x);
  return x != x ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

UNARY(float32, fast_sqrt, sqrt) UNARY(float32, fast_rsqrt, rsqrt)
float32 fast_div(float32 x, float32 y) { return x / y; }

}
