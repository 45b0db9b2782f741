// What translated Go needs on a card. The generator copies out the parts that a package uses.
//
// A part starts with "//@" and the names that it defines, and one with no names is always copied. It
// finds what a part uses by "go::" and "GO_", so those prefixes are never left out. A part comes after
// those that it uses. Users keep the copies, so nothing here may need more than what hiprtc and nvrtc
// have built in, and ambi's prelude.

//@
namespace go {
// Operators on these are found through their arguments, and no other function is.
namespace types {
typedef signed char int8; typedef short int16; typedef int int32; typedef long long int64;
typedef unsigned char uint8; typedef unsigned short uint16; typedef unsigned uint32; typedef unsigned long long uint64;
typedef float float32; typedef double float64;
struct none {};
struct thread {};
template <class T> struct complex { T re, im; };
template <class T, long long N> struct array {
  T data[N];
  AMBI_INLINE T& operator[](int64 i) { return data[i]; }
  AMBI_INLINE const T& operator[](int64 i) const { return data[i]; }
};
template <class T> struct array<T, 0> {
  AMBI_INLINE T& operator[](int64) const { return *(T*)this; } // no index is in range
};
template <class T> struct slice {
  T* data;
  int64 len, cap;
  uint32 len31; // the length, or 2^31 if that is less, so that one instruction checks an int32
  AMBI_INLINE T& operator[](int64 i) const { return data[i]; }
  static AMBI_INLINE slice of(T* data, int64 len, int64 cap) { return {data, len, cap, uint32(len < 1LL << 31 ? len : 1LL << 31)}; }
  AMBI_INLINE slice cut(int64 low, int64 high, int64 max) const { return of(data + low, high - low, max - low); }
  AMBI_INLINE slice cut(int64 low, int64 high) const { return cut(low, high, cap); }
};
// A slice as a kernel's argument.
template <class T> struct span {
  T* data;
  int64 len;
  uint32 len31;
  AMBI_INLINE operator slice<T>() const { return {data, len, len, len31}; }
};
struct string {
  const char* data;
  int64 len;
  AMBI_INLINE uint8 operator[](int64 i) const { return data[i]; }
  AMBI_INLINE string cut(int64 low, int64 high) const { return {data + low, high - low}; }
};
template <class T> AMBI_INLINE bool operator==(complex<T> a, complex<T> b) { return a.re == b.re && a.im == b.im; }
template <class T, long long N> AMBI_INLINE bool operator==(const array<T, N>& a, const array<T, N>& b) {
  for (int64 i = 0; i < N; i++) if (!(a[i] == b[i])) return false;
  return true;
}
// Where the host learns of a failure.
struct record { uint32 state, line, block[3], thread[3]; uint64 values[4]; char file[320], message[640]; };
// What a thread passes to every function. A site is the file, the line and the message, each ending in a NUL.
struct context { record* failures; uint32 shared_bytes; bool failed; const char* site; uint64 values[4]; };
}
using namespace types;
}
namespace kernels {
using go::int8; using go::int16; using go::int32; using go::int64; using go::uint8; using go::uint16;
using go::uint32; using go::uint64; using go::float32; using go::float64;
typedef go::complex<float32> complex64; typedef go::complex<float64> complex128;
}
namespace go {

//@ GO_PANIC GO_CHECK GO_BOUND GO_HUGE_INDEX GO_NOT_NIL GO_DIVISOR GO_SHIFT GO_UNWIND GO_REPORT
AMBI_INLINE void report(record* r, const char* site, uint64 a, uint64 b, uint64 c, uint64 d) {
  volatile uint32* state = &r->state; // which is read first, since an atomic in the host's memory is slow
  if (*state != 0 || atomicCAS(&r->state, 0u, 1u) != 0) return;
  uint32 n = 0, line = 0;
  for (; *site; site++) if (n < sizeof r->file - 1) r->file[n++] = *site;
  r->file[n] = 0;
  for (site++; *site; site++) line = 10 * line + *site - '0';
  r->line = line;
  r->block[0] = blockIdx.x, r->block[1] = blockIdx.y, r->block[2] = blockIdx.z;
  r->thread[0] = threadIdx.x, r->thread[1] = threadIdx.y, r->thread[2] = threadIdx.z;
  if (*++site == 5) {
    if (int64(a) < 0) while (*site) site++;
    site++;
  }
  uint32 count = 0;
  for (n = 0; *site && n < sizeof r->message - 1; site++) {
    if (*site == 4) { // a string, in two values
      for (uint64 i = 0; i < b && n < sizeof r->message - 1; i++) {
        uint8 byte = ((const char*)a)[i];
        r->message[n++] = byte < 6 ? '?' : byte;
      }
      a = c, b = d;
      continue;
    }
    r->message[n++] = *site;
    if (uint8(*site) < 4) r->values[count++] = a, a = b, b = c, c = d;
  }
  r->message[n] = 0;
  __threadfence_system();
  *state = 2;
}

#if defined(AMBI_HIP) || defined(AMBI_LINKED)
// AMD's cards can end a whole wave but not one thread of it, and a library's kernel needs all its threads.
// So a panic returns from each function.
AMBI_INLINE void fail(context& ctx, const char* site, uint64 a, uint64 b = 0, uint64 c = 0, uint64 d = 0) {
  ctx.failed = true, ctx.site = site, ctx.values[0] = a, ctx.values[1] = b, ctx.values[2] = c, ctx.values[3] = d;
}
#define GO_UNWIND if (ctx.failed) return {}
#define GO_REPORT if (ctx.failed) go::report(ctx.failures, ctx.site, ctx.values[0], ctx.values[1], ctx.values[2], ctx.values[3])
#else
static __device__ __noinline__ void report_apart(record* failures, const char* site, uint64 a, uint64 b, uint64 c, uint64 d) {
  report(failures, site, a, b, c, d);
}
AMBI_INLINE void fail(context& ctx, const char* site, uint64 a, uint64 b = 0, uint64 c = 0, uint64 d = 0) {
  report_apart(ctx.failures, site, a, b, c, d);
  asm volatile("exit;");
  __builtin_unreachable();
}
#define GO_UNWIND
#define GO_REPORT
#endif
#define GO_TEXT(x) #x
#define GO_LINE(x) GO_TEXT(x)
#define GO_SITE(message) __FILE__ "\0" GO_LINE(__LINE__) "\0" message
#define GO_PANIC(message, ...) { go::fail(ctx, GO_SITE(message), __VA_ARGS__); return {}; }
#define GO_CHECK(holds, message, ...) if (__builtin_expect(!(holds), 0)) GO_PANIC("runtime error: " message, __VA_ARGS__)
#define GO_NOT_NIL(p) GO_CHECK(p, "invalid memory address or nil pointer dereference", 0)
#define GO_DIVISOR(n) GO_CHECK(n != 0, "integer divide by zero", 0)
#define GO_SHIFT(n) GO_CHECK(n >= 0, "negative shift amount", 0)
// Go has another message for a negative bound. After the byte 5, a site has both.
#define GO_BOUND(x, limit, message, negative) if (__builtin_expect(uint64(x) > uint64(limit), 0)) { \
  go::fail(ctx, decltype(x + 0)(-1) < 0 ? GO_SITE("\5runtime error: " message "\0runtime error: " negative) : GO_SITE("runtime error: " message), x, limit); \
  return {}; }
#define GO_HUGE_INDEX(i, n) GO_CHECK(i < uint64(n), "index out of range [\2] with length \1", i, n)

//@ below
template <class I> AMBI_INLINE bool below(I i, int64 n) { return uint64(i) < uint64(n); }
template <class I, class T> AMBI_INLINE bool below(I i, const slice<T>& s) {
  if constexpr (sizeof(I) < 4 || (sizeof(I) == 4 && I(-1) < 0)) return uint32(int32(i)) < s.len31;
  else return below(i, s.len);
}

//@ GO_INDEX
// The arguments are pairs of an index and what it must be below. One branch serves them all.
AMBI_INLINE bool all_below() { return true; }
template <class I, class N, class... Rest> AMBI_INLINE bool all_below(I i, N n, Rest... rest) { return go::below(i, n) & all_below(rest...); }
AMBI_INLINE int64 length(int64 n) { return n; }
template <class T> AMBI_INLINE int64 length(const slice<T>& s) { return s.len; }
template <class I, class N, class... Rest> AMBI_INLINE array<int64, 2> first_outside(I i, N n, Rest... rest) {
  if constexpr (sizeof...(rest) > 0) if (go::below(i, n)) return first_outside(rest...);
  return {{int64(i), length(n)}};
}
#define GO_INDEX(...) if (__builtin_expect(!go::all_below(__VA_ARGS__), 0)) { auto _at = go::first_outside(__VA_ARGS__); \
  GO_PANIC("\5runtime error: index out of range [\1] with length \1\0runtime error: index out of range [\1]", _at[0], _at[1]); }

//@ GO_LOW GO_HIGH_LEN GO_HIGH_CAP GO_LOW_OF_THREE GO_HIGH_MAX GO_MAX_LEN GO_MAX_CAP
#define GO_SLICE(x, limit, message, negative) GO_BOUND(x, limit, "slice bounds out of range " message, "slice bounds out of range " negative)
#define GO_LOW(x, limit) GO_SLICE(x, limit, "[\2:\2]", "[\1:]")
#define GO_HIGH_LEN(x, limit) GO_SLICE(x, limit, "[:\2] with length \2", "[:\1]")
#define GO_HIGH_CAP(x, limit) GO_SLICE(x, limit, "[:\2] with capacity \2", "[:\1]")
#define GO_LOW_OF_THREE(x, limit) GO_SLICE(x, limit, "[\2:\2:]", "[\1::]")
#define GO_HIGH_MAX(x, limit) GO_SLICE(x, limit, "[:\2:\2]", "[:\1:]")
#define GO_MAX_LEN(x, limit) GO_SLICE(x, limit, "[::\2] with length \2", "[::\1]")
#define GO_MAX_CAP(x, limit) GO_SLICE(x, limit, "[::\2] with capacity \2", "[::\1]")

//@ GO_LAMBDA
#ifdef AMBI_HIP
#define GO_LAMBDA __attribute__((always_inline))
#else
#define GO_LAMBDA
#endif

//@ GO_PRINT
#define GO_PRINT(...) ::printf(__VA_ARGS__)

//@ text
// A string as printf takes it.
struct terminated { char bytes[256]; };
AMBI_INLINE terminated text(string s) {
  terminated t;
  int n = 0;
  for (; n < s.len && n < 255; n++) t.bytes[n] = s[n];
  t.bytes[n] = 0;
  return t;
}

//@ x y z rank warp_size
AMBI_INLINE int64 x() { return uint64(blockIdx.x) * blockDim.x + threadIdx.x; }
AMBI_INLINE int64 y() { return uint64(blockIdx.y) * blockDim.y + threadIdx.y; }
AMBI_INLINE int64 z() { return uint64(blockIdx.z) * blockDim.z + threadIdx.z; }
// The mask changes nothing, and tells the compiler the range.
AMBI_INLINE uint32 rank() { return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) & 1023; }
constexpr uint32 warp_size = ambi::warp_size;

//@ word
// The unsigned type in which to work on the bits of T.
template <bool Wide> struct word_of { typedef uint32 type; };
template <> struct word_of<true> { typedef uint64 type; };
template <class T> using word = typename word_of<sizeof(T) == 8>::type;

//@ cast
template <class To, class From> AMBI_INLINE To cast(From x) {
  union { From from; To to; } both = {x};
  return both.to;
}

//@ as
// The bytes of x, cut short or followed by zeros.
template <class To, class From> AMBI_INLINE To as(From x) {
  To to = {};
#ifdef AMBI_HIP
  __builtin_memcpy(&to, &x, sizeof to < sizeof x ? sizeof to : sizeof x);
#else
  memcpy(&to, &x, sizeof to < sizeof x ? sizeof to : sizeof x);
#endif
  return to;
}

//@ hide
AMBI_INLINE uint32 hide(uint32 x) {
#ifdef AMBI_HIP
  asm("" : "+v"(x));
#else
  asm("" : "+r"(x));
#endif
  return x;
}

//@ vector_aligned vector_load vector_store
// N elements, in the widest pieces that their size allows. Whole words keep a compiler from moving bytes.
template <class T, int N> struct vector {
  static constexpr int bytes = N * sizeof(T), alignment = (bytes & -bytes) < 16 ? bytes & -bytes : 16;
  struct alignas(alignment) words { uint32 all[(bytes + 3) / 4]; };
  struct alignas(alignment) elements { T all[N]; };
};
template <int N, class T> AMBI_INLINE bool vector_aligned(slice<T> x, int64 i) { return uint64(x.data + i) % vector<T, N>::alignment == 0; }
template <int N, class T> AMBI_INLINE void vector_load(slice<T> own, slice<T> x, int64 i) {
  typename vector<T, N>::elements v;
  if constexpr (sizeof(T) < 4 && sizeof v % 4 == 0) {
    auto w = *(typename vector<T, N>::words*)(x.data + i);
    for (uint32& word : w.all) word = go::hide(word);
    v = go::as<decltype(v)>(w);
  } else v = *(decltype(v)*)(x.data + i);
#pragma unroll
  for (int k = 0; k < N; k++) own[k] = v.all[k];
}
template <int N, class T> AMBI_INLINE void vector_store(slice<T> own, slice<T> x, int64 i) {
  typename vector<T, N>::elements v;
#pragma unroll
  for (int k = 0; k < N; k++) v.all[k] = own[k];
  if constexpr (sizeof v % 4 == 0) {
    auto w = go::as<typename vector<T, N>::words>(v);
#ifndef AMBI_HIP
    // NVIDIA's compiler splits a store whose address another branch uses with less alignment.
    if constexpr (sizeof w == 16) {
      asm volatile("{ .reg .u64 a; cvta.to.global.u64 a, %0; st.global.v4.u32 [a], {%1, %2, %3, %4}; }"
                   : : "l"(x.data + i), "r"(w.all[0]), "r"(w.all[1]), "r"(w.all[2]), "r"(w.all[3]) : "memory");
      return;
    }
#endif
    for (uint32& word : w.all) word = go::hide(word);
    *(decltype(w)*)(x.data + i) = w;
  } else *(decltype(v)*)(x.data + i) = v;
}

//@ hidden
// The same value, of which AMD's compiler knows nothing.
template <class T> AMBI_INLINE T hidden(T x) {
#ifdef AMBI_HIP
  asm("" : "+v"(x));
#endif
  return x;
}

//@ minus
// AMD's compiler takes 0 - b for -b, which is the other zero when b is zero.
template <class T> AMBI_INLINE T minus(T a, T b) {
#ifdef AMBI_HIP
  if (__builtin_constant_p(a) && a == 0) return go::hidden(a) - b;
#endif
  return a - b;
}

//@ add sub mul div rem shl shr
// Go's integers wrap, and a shift may be of any length.
template <class T> AMBI_INLINE T add(T a, T b) { return T(go::word<T>(a) + go::word<T>(b)); }
template <class T> AMBI_INLINE T wrap(go::word<T> x) {
#ifndef AMBI_HIP
  if constexpr (sizeof(T) == 2) asm("" : "+r"(x)); // NVIDIA's assembler does not wrap a negation of 16 bits
#endif
  return T(x);
}
template <class T> AMBI_INLINE T sub(T a, T b) { return wrap<T>(go::word<T>(a) - go::word<T>(b)); }
template <class T> AMBI_INLINE T mul(T a, T b) { return wrap<T>(go::word<T>(a) * go::word<T>(b)); }
template <class T> AMBI_INLINE T div(T a, T b) { return b == -1 ? sub(T(0), a) : T(a / b); }
template <class T> AMBI_INLINE T rem(T a, T b) { return b == -1 ? T(0) : T(a % b); }
template <class T, class N> AMBI_INLINE T shl(T a, N n) { return uint64(n) < 8 * sizeof a ? T(go::word<T>(a) << uint32(n)) : T(0); }
template <class T, class N> AMBI_INLINE T shr(T a, N n) { return uint64(n) < 8 * sizeof a ? T(a >> uint32(n)) : T(a < 0 ? -1 : 0); }

//@ negate
// NVIDIA's assembler may turn (-x >> n) + y into -(x >> n) + y. It does not see a negation in this.
template <class T> AMBI_INLINE T negate(T x) {
#ifdef AMBI_HIP
  return T(0u - uint32(x));
#else
  asm("not.b32 %0, %0; add.s32 %0, %0, 1;" : "+r"(x));
  return x;
#endif
}

//@ compared
// NVIDIA's assembler mistranslates a minimum or maximum of 16 bits that is then compared with one of its
// operands. The compiler makes neither out of a comparison with this.
template <class T> AMBI_INLINE auto compared(T x) {
  auto wide = +x;
#ifndef AMBI_HIP
  if constexpr (sizeof(T) == 2) asm("" : "+r"(wide));
#endif
  return wide;
}

//@ rounded
// What comes out of this is not fused with what went in.
#ifdef AMBI_HIP
AMBI_INLINE float32 rounded(float32 x) { return go::hidden(x); }
AMBI_INLINE float64 rounded(float64 x) { return go::hidden(x); }
#else
AMBI_INLINE float32 rounded(float32 x) { asm("add.rn.f32 %0, %0, 0f80000000;" : "+f"(x)); return x; }
AMBI_INLINE float64 rounded(float64 x) { asm("add.rn.f64 %0, %0, 0d8000000000000000;" : "+d"(x)); return x; }
#endif
template <class T> AMBI_INLINE complex<T> rounded(complex<T> z) { return {rounded(z.re), rounded(z.im)}; }

//@ unfused_mul
// It is rounded(x * y), which on NVIDIA's cards would be two instructions.
template <class F> AMBI_INLINE F unfused_mul(F x, F y) {
#ifdef AMBI_HIP
  return go::hidden(x * y);
#else
  if constexpr (sizeof(F) == 4) asm("mul.rn.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
  else asm("mul.rn.f64 %0, %0, %1;" : "+d"(x) : "d"(y));
  return x;
#endif
}

//@ truncate
// A float that is out of range gives the nearest integer, and a NaN gives 0. C++ would leave that undefined.
template <class I, class F> AMBI_INLINE I saturate(F x, F low, F past, I high) {
  return x >= past ? high : x > low ? I(x) : x <= low ? I(low) : 0;
}
template <class I, class F> AMBI_INLINE I truncate(F x) {
  if constexpr (sizeof(I) == 8 && I(-1) > 0) return saturate<uint64, F>(x, 0, 18446744073709551616.0, ~0ULL);
  else if constexpr (sizeof(I) == 8) return saturate<int64, F>(x, -9223372036854775808.0, 9223372036854775808.0, ~0ULL >> 1);
  else if constexpr (sizeof(I) == 4 && I(-1) > 0) return saturate<uint32, F>(x, 0, 4294967296.0, ~0u);
  else return I(saturate<int32, F>(x, -2147483648.0, 2147483648.0, ~0u >> 1));
}

//@ inf nan is_inf
AMBI_INLINE float64 inf(int64 sign) { return go::cast<float64>(sign >= 0 ? 0x7ff0000000000000ULL : 0xfff0000000000000ULL); }
AMBI_INLINE float64 nan() { return go::cast<float64>(0x7ff8000000000001ULL); }
AMBI_INLINE bool is_inf(float64 x, int64 sign) { return (sign >= 0 && x == inf(1)) || (sign <= 0 && x == inf(-1)); }

//@ complex_add complex_sub complex_neg complex_mul complex_as
template <class T, class U> AMBI_INLINE complex<T> complex_as(complex<U> a) { return {T(a.re), T(a.im)}; }
template <class T> AMBI_INLINE complex<T> complex_neg(complex<T> a) { return {-a.re, -a.im}; }
template <class T> AMBI_INLINE complex<T> complex_add(complex<T> a, complex<T> b) { return {a.re + b.re, a.im + b.im}; }
template <class T> AMBI_INLINE complex<T> complex_sub(complex<T> a, complex<T> b) { return {go::minus(a.re, b.re), go::minus(a.im, b.im)}; }
// Go multiplies and divides in float64, whatever the type.
template <class T> AMBI_INLINE complex<T> complex_mul(complex<T> a, complex<T> b) {
  return {T(float64(a.re) * b.re - float64(a.im) * b.im), T(float64(a.re) * b.im + float64(a.im) * b.re)};
}

//@ complex_div
// Smith's method. Where that gives only NaNs, the infinities and zeros are recovered as in C99's annex G.
template <class T> AMBI_INLINE complex<T> complex_div(complex<T> x, complex<T> y) {
  float64 a = x.re, b = x.im, c = y.re, d = y.im;
  bool flat = ::fabs(c) >= ::fabs(d);
  float64 ratio = flat ? d / c : c / d, scale = flat ? c + ratio * d : d + ratio * c;
  float64 re = (flat ? a + b * ratio : a * ratio + b) / scale, im = (flat ? b - a * ratio : b * ratio - a) / scale;
  if (re == re || im == im) return {T(re), T(im)};
  auto finite = [](float64 u, float64 v) { return u - u == 0 && v - v == 0; };
  auto unit = [](float64 u) { return ::copysign(go::is_inf(u, 0) ? 1.0 : 0.0, u); };
  if (c == 0 && d == 0 && (a == a || b == b)) return {T(::copysign(go::inf(1), c) * a), T(::copysign(go::inf(1), c) * b)};
  if ((go::is_inf(a, 0) || go::is_inf(b, 0)) && finite(c, d)) a = unit(a), b = unit(b), scale = go::inf(1);
  else if ((go::is_inf(c, 0) || go::is_inf(d, 0)) && finite(a, b)) c = unit(c), d = unit(d), scale = 0;
  else return {T(re), T(im)};
  return {T(scale * (a * c + b * d)), T(scale * (b * c - a * d))};
}

//@ complex_abs complex_phase complex_exp complex_log complex_rect
AMBI_INLINE float32 complex_abs(complex<float32> z) { return ::hypotf(z.re, z.im); }
AMBI_INLINE float32 complex_phase(complex<float32> z) { return ::atan2f(z.im, z.re); }
AMBI_INLINE complex<float32> complex_log(complex<float32> z) { return {::logf(complex_abs(z)), complex_phase(z)}; }
AMBI_INLINE complex<float32> complex_rect(float32 r, float32 angle) { return {r * ::cosf(angle), r * ::sinf(angle)}; }
AMBI_INLINE complex<float32> complex_exp(complex<float32> z) {
  float32 r = ::expf(z.re);
  if (z.im == 0) return {r, z.im};
  if (go::is_inf(z.re, 0) && z.im - z.im != 0) return {r, z.re < 0 ? ::copysignf(0, z.im) : z.im - z.im};
  return complex_rect(r, z.im);
}

//@ string compare
AMBI_INLINE int32 compare(string a, string b) {
  for (int64 i = 0; i < a.len && i < b.len; i++) if (a[i] != b[i]) return a[i] - b[i];
  return a.len < b.len ? -1 : a.len > b.len;
}
namespace types { AMBI_INLINE bool operator==(string a, string b) { return compare(a, b) == 0; } }
AMBI_INLINE string min(string a, string b) { return compare(b, a) < 0 ? b : a; }
AMBI_INLINE string max(string a, string b) { return compare(b, a) > 0 ? b : a; }

//@ min max
// A NaN wins, and -0 is less than 0.
template <class T> AMBI_INLINE T min(T a, T b) {
  if constexpr (T(0.5) == 0) return b < go::compared(a) ? b : a;
  else return a < b ? a : b < a ? b : a == b ? go::cast<T>(go::cast<go::word<T>>(a) | go::cast<go::word<T>>(b)) : a + b;
}
template <class T> AMBI_INLINE T max(T a, T b) {
  if constexpr (T(0.5) == 0) return b > go::compared(a) ? b : a;
  else return a > b ? a : b > a ? b : a == b ? go::cast<T>(go::cast<go::word<T>>(a) & go::cast<go::word<T>>(b)) : a + b;
}
#if !defined(AMBI_HIP) && __CUDA_ARCH__ >= 800
AMBI_INLINE float32 min(float32 a, float32 b) { asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b)); return a; }
AMBI_INLINE float32 max(float32 a, float32 b) { asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b)); return a; }
#endif

//@ decode
// The rune at s[i], and its width. What is not UTF-8 is U+FFFD, one byte wide.
AMBI_INLINE int32 decode(string s, int64 i, int64& width) {
  int32 first = s[i], n = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2, r = first & 0x7f >> n;
  width = 1;
  if (first < 0x80) return first;
  if (first < 0xc2 || first > 0xf4 || n > s.len - i) return 0xfffd;
  for (int32 k = 1; k < n; k++) {
    if ((s[i + k] & 0xc0) != 0x80) return 0xfffd;
    r = r << 6 | (s[i + k] & 0x3f);
  }
  if (r < (n == 4 ? 0x10000 : n == 3 ? 0x800 : 0) || r > 0x10ffff || r >> 11 == 0x1b) return 0xfffd;
  width = n;
  return r;
}

//@ all
template <class T, long long N> AMBI_INLINE slice<T> all(array<T, N>& a) { return slice<T>::of(&a[0], N, N); }

//@ table
// The generator has shown that nothing writes it.
template <class T> AMBI_INLINE T& table(const T& t) { return const_cast<T&>(t); }

//@ nothing
// Where every field of no size is.
static __device__ uint64 nowhere;
template <class T> AMBI_INLINE T& nothing() { return *(T*)&nowhere; }

//@ copy clear
template <class T, class From> AMBI_INLINE int64 copy(slice<T> to, From from) {
  int64 n = to.len < from.len ? to.len : from.len;
  if (uint64(to.data) <= uint64(from.data)) for (int64 i = 0; i < n; i++) to[i] = from[i];
  else for (int64 i = n; i > 0; i--) to[i - 1] = from[i - 1];
  return n;
}
template <class T> AMBI_INLINE void clear(slice<T> s) { for (int64 i = 0; i < s.len; i++) s[i] = T{}; }

//@ shared dynamic_shared zero_shared zero_dynamic_shared
template <class T, long long N> struct alignas(16) shared_array { array<T, N> elements; };
template <class T, long long N, int Number> AMBI_INLINE shared_array<T, N>& shared() {
  __shared__ shared_array<T, N> memory;
  return memory;
}
struct alignas(16) sixteen_bytes { uint32 words[4]; };
extern __shared__ sixteen_bytes dynamic_memory[];
template <class T> AMBI_INLINE slice<T> dynamic_shared(context& ctx) {
  int64 n = ctx.shared_bytes / uint32(sizeof(T));
  return slice<T>::of((T*)dynamic_memory, n, n);
}
template <class T> AMBI_INLINE void zero_together(T* p, uint32 from, uint32 to) {
#pragma unroll 1
  for (uint32 i = from + go::rank(); i < to; i += blockDim.x * blockDim.y * blockDim.z) p[i] = T{};
}
template <class T> AMBI_INLINE void zero_shared(T& memory) { zero_together((sixteen_bytes*)&memory, 0, sizeof memory / 16); }
AMBI_INLINE void zero_dynamic_shared(uint32 bytes) {
  zero_together(dynamic_memory, 0, bytes / 16);
  zero_together((uint8*)dynamic_memory, bytes / 16 * 16, bytes);
}

//@ shuffle ballot sync_warp
enum direction { from, up, down, across };
template <direction D, class T> AMBI_INLINE T shuffle(T v, int64 n) {
  union { int32 words[(sizeof(T) + 3) / 4]; T value; } both = {};
  both.value = v;
  int32 k = n & (go::warp_size - 1);
#pragma unroll
  for (uint32 i = 0; i < sizeof both.words / 4; i++) {
    int32 w = both.words[i];
    both.words[i] = D == from ? ambi::shfl(w, k) : D == up ? ambi::shfl_up(w, k) : D == down ? ambi::shfl_down(w, k) : ambi::shfl_xor(w, k);
  }
  return both.value;
}
AMBI_INLINE uint64 ballot(bool vote) { return ambi::ballot(vote); }
AMBI_INLINE void sync_warp() {
#ifdef AMBI_HIP
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#else
  __syncwarp();
#endif
}

//@ match
// One vote for each bit is faster than NVIDIA's own instruction where the digits differ, and AMD has none.
template <class Results> AMBI_INLINE Results match(uint32 digit) {
#ifdef AMBI_HIP
  uint64 peers = ~0ULL >> (64 - go::warp_size), own = 1ULL << go::rank() % go::warp_size;
#pragma unroll
  for (uint32 bit = 0; bit < 8; bit++) peers &= ambi::ballot(digit >> bit & 1) ^ (uint64(digit >> bit & 1) - 1);
  return {int32(__popcll(peers & (own - 1))), peers >> 1 < own};
#else
  uint32 same[8], peers, lower, higher;
#pragma unroll
  for (uint32 bit = 0; bit < 8; bit++)
    asm volatile("{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0; vote.sync.ballot.b32 %0, p, -1; @!p not.b32 %0, %0; }"
                 : "=r"(same[bit]) : "r"(digit), "r"(1u << bit));
  peers = same[7];
#pragma unroll
  for (uint32 bit = 0; bit < 6; bit += 2) asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(peers) : "r"(same[bit]), "r"(same[bit + 1]));
  peers &= same[6];
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(lower));
  asm("mov.u32 %0, %%lanemask_gt;" : "=r"(higher));
  return {__popc(peers & lower), (peers & higher) == 0};
#endif
}

//@ atomic_load atomic_store atomic_swap atomic_cas atomic_add atomic_min atomic_max atomic_and atomic_or atomic_xor
#ifdef AMBI_HIP
#define GO_ATOMIC(hip, cuda, ...) __hip_atomic_##hip(__VA_ARGS__, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)
template <class T> AMBI_INLINE T load_word(T* p) { return GO_ATOMIC(load, , p); }
template <class T> AMBI_INLINE void store_word(T* p, T v) { GO_ATOMIC(store, , p, v); }
#else
#define GO_ATOMIC(hip, cuda, ...) ::atomic##cuda(__VA_ARGS__)
template <class T> AMBI_INLINE T load_word(T* p) { return *(volatile T*)p; }
template <class T> AMBI_INLINE void store_word(T* p, T v) { *(volatile T*)p = v; }
#endif
// A word that may be the memory of a float.
template <class T> AMBI_INLINE go::word<T>* at(T* p) { return (go::word<T>*)p; }
template <class T> AMBI_INLINE go::word<T> bits(T v) { return go::cast<go::word<T>>(v); }
template <class T> AMBI_INLINE T atomic_load(T* p) { return go::cast<T>(load_word(at(p))); }
template <class T> AMBI_INLINE void atomic_store(T* p, T v) { store_word(at(p), bits(v)); }
template <class T> AMBI_INLINE T atomic_swap(T* p, T v) { return go::cast<T>(GO_ATOMIC(exchange, Exch, at(p), bits(v))); }
template <class T> AMBI_INLINE T atomic_cas(T* p, T want, T v) { return go::cast<T>(::atomicCAS(at(p), bits(want), bits(v))); }
template <class T> AMBI_INLINE T atomic_and(T* p, T v) { return GO_ATOMIC(fetch_and, And, at(p), bits(v)); }
template <class T> AMBI_INLINE T atomic_or(T* p, T v) { return GO_ATOMIC(fetch_or, Or, at(p), bits(v)); }
template <class T> AMBI_INLINE T atomic_xor(T* p, T v) { return GO_ATOMIC(fetch_xor, Xor, at(p), bits(v)); }
template <class T> AMBI_INLINE T atomic_add(T* p, T v) {
  if constexpr (T(0.5) == 0) return GO_ATOMIC(fetch_add, Add, at(p), bits(v));
  else return GO_ATOMIC(fetch_add, Add, p, v);
}
template <bool Max, class T> AMBI_INLINE T atomic_extreme(T* p, T v) {
  if constexpr (T(0.5) == 0) return Max ? GO_ATOMIC(fetch_max, Max, p, v) : GO_ATOMIC(fetch_min, Min, p, v);
  else for (T old = atomic_load(p), seen;; old = seen) {
    T better = Max ? go::max(old, v) : go::min(old, v);
    if (bits(better) == bits(old) || bits(seen = atomic_cas(p, old, better)) == bits(old)) return old;
  }
}
template <class T> AMBI_INLINE T atomic_min(T* p, T v) { return atomic_extreme<false>(p, v); }
template <class T> AMBI_INLINE T atomic_max(T* p, T v) { return atomic_extreme<true>(p, v); }

//@ to_half from_half to_bfloat16 from_bfloat16
AMBI_INLINE uint16 to_half(float32 x) { return ambi::half(go::rounded(x)).bits; }
AMBI_INLINE uint16 to_bfloat16(float32 x) { return ambi::bfloat16(x).bits; }
AMBI_INLINE float32 from_half(uint16 bits) { ambi::half h; h.bits = bits; return h; }
AMBI_INLINE float32 from_bfloat16(uint16 bits) { return __uint_as_float(uint32(bits) << 16); }

//@ fast_sqrt fast_rsqrt fast_div
#ifdef AMBI_HIP
AMBI_INLINE float32 fast_sqrt(float32 x) { return __builtin_amdgcn_sqrtf(x); }
AMBI_INLINE float32 fast_rsqrt(float32 x) { return __builtin_amdgcn_rsqf(x); }
AMBI_INLINE float32 fast_div(float32 x, float32 y) { return x * __builtin_amdgcn_rcpf(y); }
#else
AMBI_INLINE float32 fast_sqrt(float32 x) { asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x)); return x; }
AMBI_INLINE float32 fast_rsqrt(float32 x) { asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x)); return x; }
AMBI_INLINE float32 fast_div(float32 x, float32 y) { asm("div.approx.ftz.f32 %0, %0, %1;" : "+f"(x) : "f"(y)); return x; }
#endif

//@ dim math_max math_min
template <class T> AMBI_INLINE T dim(T x, T y) { return x - y <= 0 ? 0 : x - y; }
// Unlike the built-in functions, these prefer an infinity to a NaN.
template <class T> AMBI_INLINE T math_max(T x, T y) { return x == T(go::inf(1)) ? x : y == T(go::inf(1)) ? y : go::max(x, y); }
template <class T> AMBI_INLINE T math_min(T x, T y) { return x == T(go::inf(-1)) ? x : y == T(go::inf(-1)) ? y : go::min(x, y); }

//@ significand exponent ilogb ldexp next
AMBI_INLINE bool ordinary(float64 x) { return x != 0 && x - x == 0; }
AMBI_INLINE float64 significand(float64 x) { int e; return ordinary(x) ? ::frexp(x, &e) : x; }
AMBI_INLINE int64 exponent(float64 x) { int e = 0; if (ordinary(x)) ::frexp(x, &e); return e; }
AMBI_INLINE int64 ilogb(float64 x) { return ordinary(x) ? exponent(x) - 1 : x == 0 ? -2147483648LL : 2147483647LL; }
AMBI_INLINE float64 ldexp(float64 x, int64 e) { return ::ldexp(x, int(e < -4000 ? -4000 : e > 4000 ? 4000 : e)); }
template <class T> AMBI_INLINE T next(T x, T y) {
  if (!(x < y || x > y)) return x == y ? x : x + y;
  if (x == 0) return go::cast<T>(go::word<T>(y < 0) << (8 * sizeof x - 1) | 1);
  return go::cast<T>(go::cast<go::word<T>>(x) + ((x < y) == (x > 0) ? 1 : -1));
}

//@ pow10
AMBI_INLINE float64 pow10(int64 n) {
  if (n < -22 || n > 22) return ::pow(10.0, float64(n));
  float64 exact = 1;
  for (int32 i = n < 0 ? -n : n; i > 0; i--) exact *= 10;
  return n < 0 ? 1 / exact : exact;
}

//@ lgamma gamma_sign
AMBI_INLINE float64 lgamma(float64 x) { return x - x == 0 ? ::lgamma(x) : x; }
AMBI_INLINE int64 gamma_sign(float64 x) { return x < 0 && x != ::floor(x) && ::floor(x / 2) * 2 != ::floor(x) ? -1 : 1; }

//@ jn yn
// The vendors' own refuse a negative order, and AMD's Jn is wrong where the order is above x.
AMBI_INLINE float64 climb(float64 before, float64 now, uint64 n, float64 x) {
  for (uint64 k = 1; k < n && now - now == 0; k++) {
    float64 next = 2 * k / x * now - before;
    before = now, now = next;
  }
  return n ? now : before;
}
AMBI_INLINE float64 yn(int64 order, float64 x) {
  if (x == go::inf(1)) return 0;
  uint64 n = order < 0 ? -uint64(order) : order;
  return (order < 0 && n & 1 ? -1 : 1) * climb(::y0(x), ::y1(x), n, x);
}
AMBI_INLINE float64 jn(int64 order, float64 x) {
  uint64 n = order < 0 ? -uint64(order) : order;
  float64 sign = n & 1 && (order < 0) != (x < 0) ? -1 : 1, j0 = ::j0(x = ::fabs(x)), j1 = ::j1(x), ratio = 0, product = 1;
  if (x == go::inf(1) || (x == 0 && n)) return 0;
  if (n < 2 || !(x < n)) return sign * climb(j0, j1, n, x);
  // Climbing is unstable here. The ratios of neighbours are a continued fraction, summed from far above.
  for (uint64 k = n + 30 + uint64(10 * ::cbrt(float64(n))); k > 1; k--) {
    ratio = x / (2 * k - x * ratio);
    if (k <= n) product *= ratio;
  }
  return sign * product * (::fabs(j1) > ::fabs(j0) ? j1 : j0 * x / (2 - x * ratio));
}

//@ leading_zeros trailing_zeros ones bit_length rotate reverse reverse_bytes
template <class T> AMBI_INLINE int64 bit_length(T x) { return uint32(sizeof x == 8 ? 64 - __clzll(int64(x)) : 32 - __clz(int32(x))); }
template <class T> AMBI_INLINE int64 leading_zeros(T x) { return 8 * sizeof x - bit_length(x); }
template <class T> AMBI_INLINE int64 ones(T x) { return uint32(sizeof x == 8 ? __popcll(x) : __popc(uint32(x))); }
template <class T> AMBI_INLINE int64 trailing_zeros(T x) { return ones(T(~x & (x - 1))); }
template <class T> AMBI_INLINE T rotate(T x, int64 k) {
  uint32 last = 8 * sizeof x - 1;
  return T(go::word<T>(x) << (uint32(k) & last) | x >> (-uint32(k) & last));
}
template <class T> AMBI_INLINE T reverse(T x) {
  if constexpr (sizeof x == 8) return __brevll(x);
  else return T(__brev(x) >> (32 - 8 * sizeof x));
}
template <class T> AMBI_INLINE T reverse_bytes(T x) {
  T r = 0;
  for (uint32 i = 0; i < sizeof x; i++) r = r << 8 | (x >> 8 * i & 0xff);
  return r;
}

//@ carry borrow high quotient
template <class T> AMBI_INLINE T carry(T x, T y, T in) { return T(x + y) < x || T(x + y + in) < T(x + y); }
template <class T> AMBI_INLINE T borrow(T x, T y, T in) { return x < y || T(x - y) < in; }
AMBI_INLINE uint32 high(uint32 x, uint32 y) { return __umulhi(x, y); }
AMBI_INLINE uint64 high(uint64 x, uint64 y) { return __umul64hi(x, y); }
AMBI_INLINE uint32 quotient(uint32 hi, uint32 lo, uint32 y) { return (uint64(hi) << 32 | lo) / y; }
AMBI_INLINE uint64 quotient(uint64 hi, uint64 lo, uint64 y) {
#pragma unroll 1
  for (int32 i = 0; i < 64; i++) {
    bool over = hi >> 63;
    hi = hi << 1 | lo >> 63, lo <<= 1;
    if (over || hi >= y) hi -= y, lo |= 1;
  }
  return lo;
}

//@
}
