// The systems differ by rotations, but for FK4's E-terms of aberration.
#include "io/images/sky_system.hpp"

#include <Eigen/Geometry>
#include <numbers>

namespace vqmorph::io {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

constexpr double kDegree = std::numbers::pi / 180;
constexpr double kArcsecond = kDegree / 3600;

Vector3d direction_of(SkyPoint point) {
  const double across = std::cos(point.dec * kDegree);
  return {across * std::cos(point.ra * kDegree), across * std::sin(point.ra * kDegree),
          std::sin(point.dec * kDegree)};
}

SkyPoint point_of(const Vector3d& direction) {
  return {std::fmod(std::atan2(direction.y(), direction.x()) / kDegree + 360, 360),
          std::atan2(direction.z(), direction.head<2>().norm()) / kDegree};
}

/// Of the axes, about one of them.
Matrix3d rotation(int axis, double angle) {
  return Eigen::AngleAxisd(-angle, Vector3d::Unit(axis)).toRotationMatrix();
}

/// By the three angles of equatorial precession, in arcseconds.
Matrix3d precession(double zeta, double theta, double z) {
  return rotation(2, -z * kArcsecond) * rotation(1, theta * kArcsecond) *
         rotation(2, -zeta * kArcsecond);
}

/// From J2000, by the IAU's model of 2006.
Matrix3d precession_fk5(double equinox) {
  const double t = (equinox - 2000) / 100;
  return precession(2.6505 + (2306.0832 + (0.2988 + 0.0180 * t) * t) * t,
                    (2004.1919 - (0.4295 + 0.0418 * t) * t) * t,
                    -2.6505 + (2306.0772 + (1.0927 + 0.0183 * t) * t) * t);
}

/// From B1950, by Newcomb's model.
Matrix3d precession_fk4(double equinox) {
  const double t = (equinox - 1950) / 100;
  return precession((2304.952 + (0.3022 + 0.0180 * t) * t) * t,
                    (2004.259 - (0.4268 + 0.0418 * t) * t) * t,
                    (2304.952 + (1.0952 + 0.0183 * t) * t) * t);
}

/// From FK4 at B1950 to FK5 at J2000. FK4 turns slowly, so this depends on the epoch.
Matrix3d fk4_to_fk5(double epoch) {
  const Matrix3d at_b1950{{0.9999256795, -0.0111814832, -0.0048590038},
                          {0.0111814832, 0.9999374849, -0.0000271626},
                          {0.0048590038, -0.0000271703, 0.9999881946}};
  const Matrix3d each_century{
      {-0.0026, -1.1540, 2.1111}, {1.1541, -0.0129, 0.0236}, {-2.1113, -0.0056, 0.0103}};
  return at_b1950 + (epoch - 1950) / 100 * 1e-6 * each_century;
}

Matrix3d rotation_from_icrs(const SkySystem& system) {
  const auto [kind, equinox] = system;
  switch (kind) {
    case SkySystem::Kind::kGalactic:
      // By the Galaxy's north pole, and the longitude of the celestial one.
      return rotation(2, (180 - 122.93192) * kDegree) * rotation(1, (90 - 27.12825) * kDegree) *
             rotation(2, 192.85948 * kDegree);
    case SkySystem::Kind::kEcliptic:
      return rotation(0, (84381.406 - 0.46837 * (equinox - 2000)) * kArcsecond) *
             precession_fk5(equinox);
    case SkySystem::Kind::kFk4:
      return precession_fk4(equinox) * fk4_to_fk5(equinox).transpose();
    default:
      return precession_fk5(equinox);
  }
}

Vector3d aberration(const SkySystem& system, const Vector3d& direction) {
  const Vector3d terms = system.kind == SkySystem::Kind::kFk4
                             ? Vector3d(-1.62557e-6, -0.31919e-6, -0.13843e-6)
                             : Vector3d(0, 0, 0);
  return terms - terms.dot(direction) * direction;
}

bool is_icrs(const SkySystem& system) {
  return system.kind == SkySystem::Kind::kFk5 && system.equinox == 2000;
}

}  // namespace

double separation(SkyPoint a, SkyPoint b) {
  const Vector3d from = direction_of(a);
  const Vector3d to = direction_of(b);
  return std::atan2(from.cross(to).norm(), from.dot(to)) / kDegree;
}

SkyPoint SkySystem::to_icrs(SkyPoint own) const {
  if (is_icrs(*this)) {
    return own;
  }
  const Vector3d direction = direction_of(own);
  return point_of(rotation_from_icrs(*this).transpose() *
                  (direction - aberration(*this, direction)));
}

SkyPoint SkySystem::from_icrs(SkyPoint point) const {
  if (is_icrs(*this)) {
    return point;
  }
  const Vector3d direction = rotation_from_icrs(*this) * direction_of(point);
  return point_of(direction + aberration(*this, direction));
}

}  // namespace vqmorph::io
