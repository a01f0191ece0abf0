#pragma once

#include <QStringList>

#include <functional>

namespace tilescope::views {

/// Leaves out the words that most of the name's neighbours have too, until it fits or has no such word left:
/// `mat_transpose_f32x4_row2col_kernel` may become `…f32x4_row2col…`.
QString shortName(const QString& name, const QStringList& neighbours, const std::function<bool(const QString&)>& fits);

} // namespace tilescope::views
