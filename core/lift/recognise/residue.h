#pragma once

#include <cmath>
#include <cstdint>

namespace tilescope::lift::symbolic {

/// A number modulo a prime near 2^62. Two different rational functions of low degree agree at a random point with a
/// chance below 2^-40, so one evaluation decides an identity, however either side is spelled.
struct Residue {
  static constexpr uint64_t prime = (uint64_t{1} << 62) - 57;

  uint64_t value = 0;

  static Residue ofInteger(int64_t number) {
    return {static_cast<uint64_t>(number % static_cast<int64_t>(prime) + static_cast<int64_t>(prime)) % prime};
  }
  /// Exact, for a finite number.
  static Residue ofReal(double number) {
    int exponent = 0;
    const Residue digits = ofInteger(static_cast<int64_t>(std::ldexp(std::frexp(number, &exponent), 53)));
    return digits * Residue{2}.power(prime - 1 + exponent - 53);
  }

  Residue operator+(Residue other) const { return {(value + other.value) % prime}; }
  Residue operator-(Residue other) const { return {(value + prime - other.value) % prime}; }
  Residue operator*(Residue other) const {
    return {static_cast<uint64_t>(static_cast<unsigned __int128>(value) * other.value % prime)};
  }
  Residue operator/(Residue other) const { return *this * other.power(prime - 2); }
  bool operator==(const Residue&) const = default;

  Residue power(uint64_t exponent) const {
    Residue result{1};
    for (Residue square = *this; exponent != 0; exponent >>= 1, square = square * square)
      if ((exponent & 1) != 0) result = result * square;
    return result;
  }
};

} // namespace tilescope::lift::symbolic
