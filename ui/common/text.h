#pragma once

#include <QString>

#include <filesystem>
#include <string_view>

#include "core/tensor/dtype.h"

namespace loupe::ui {

QString text_of(std::string_view utf8);
QString path_text(const std::filesystem::path& path);
std::filesystem::path path_of(const QString& text);

/// "768×2304", or "scalar".
QString shape_text(const Shape& shape);
/// Its name, unless that lists fields or members.
QString dtype_text(DType dtype);
/// "12, 64", also as the window shows a shape: "12×64", "12x64".
Dims parse_sizes(QString text);
/// "[13, 123]"
QString index_text(const Dims& index);
/// "49,152"
QString count_text(std::int64_t count);
/// "1 tensor", "148 tensors"
QString counted(std::int64_t count, const QString& noun);
/// "7.1 M"
QString short_count_text(double count);
/// "1.13 MiB"
QString size_text(double bytes);

/// With at most this many significant digits; "NaN", "+Inf" and "-Inf" otherwise.
QString number_text(double number, int digits = 4);
/// The significant digits that it takes to tell apart numbers of this size that are `step` apart, and at least 4.
int digits_for(double size, double step);

/// Numbers compare by value, so "layer2" comes before "layer10". Names with a common start stay together.
bool naturally_before(std::string_view a, std::string_view b);

// Text from a file must stay text where Qt reads markup.
QString plain_tooltip(const QString& text);
QString without_mnemonics(QString text);

}  // namespace loupe::ui
