#include "ui/common/text.h"

#include <QFile>
#include <QLocale>

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "core/view/expression_parser.h"

namespace loupe::ui {
namespace {

QString scaled(double amount, double base, std::initializer_list<const char*> units, int digits) {
    const auto* unit = units.begin();
    for (; amount >= 999.5 && unit + 1 != units.end(); ++unit) amount /= base;
    return QString::number(amount, 'g', amount >= 99.5 ? 3 : digits) + *unit;
}

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

std::string_view leading_digits(std::string_view text) {
    return text.substr(0, static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin()));
}

}  // namespace

QString text_of(std::string_view utf8) {
    return QString::fromUtf8(utf8.data(), static_cast<qsizetype>(utf8.size()));
}

QString path_text(const std::filesystem::path& path) {
    return QFile(path).fileName();
}

std::filesystem::path path_of(const QString& text) {
    return QFile(text).filesystemFileName();
}

QString shape_text(const Shape& shape) {
    return shape.ndim() == 0 ? "scalar" : text_of(join(shape.dims(), "×"));
}

QString dtype_text(DType dtype) {
    constexpr std::size_t longest_name = 24;
    return text_of(dtype.name().size() > longest_name ? dtype.short_name() : dtype.name());
}

Dims parse_sizes(QString text) {
    return parse_integers(text.replace(u'×', ',').replace('x', ',').toStdString());
}

QString index_text(const Dims& index) {
    return index.empty() ? "[()]" : "[" + text_of(join(index)) + "]";
}

QString count_text(std::int64_t count) {
    return QLocale(QLocale::English).toString(static_cast<qlonglong>(count));
}

QString counted(std::int64_t count, const QString& noun) {
    return count_text(count) + " " + noun + (count == 1 ? "" : "s");
}

QString short_count_text(double count) {
    return scaled(count, 1000, {"", " k", " M", " G", " T", " P", " E"}, 2);
}

QString size_text(double bytes) {
    return scaled(bytes, 1024, {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"}, 3);
}

QString number_text(double number, int digits) {
    if (std::isnan(number)) return "NaN";
    if (std::isinf(number)) return number > 0 ? "+Inf" : "-Inf";
    // Seven plain digits are shorter than their scientific form.
    const bool is_plain = std::abs(number) >= std::pow(10, digits) && std::abs(number) < 1e7;
    return is_plain ? QString::number(number, 'f', 0) : QString::number(number, 'g', digits);
}

int digits_for(double size, double step) {
    const double digits = std::ceil(std::log10(std::abs(size / step))) + 1;
    return std::isfinite(digits) ? std::clamp(static_cast<int>(digits), 4, 17) : 4;
}

bool naturally_before(std::string_view a, std::string_view b) {
    while (!a.empty() && !b.empty()) {
        std::size_t length = 1;
        if (is_digit(a.front()) && is_digit(b.front())) {
            const std::string_view left = leading_digits(a);
            const std::string_view right = leading_digits(b);
            if (left != right) return std::pair(left.size(), left) < std::pair(right.size(), right);
            length = left.size();
        } else if (a.front() != b.front()) {
            return a.substr(0, 1) < b.substr(0, 1);
        }
        a.remove_prefix(length);
        b.remove_prefix(length);
    }
    return !b.empty();
}

QString plain_tooltip(const QString& text) {
    return "<p style='white-space: pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

QString without_mnemonics(QString text) {
    return text.replace('&', "&&").replace('\t', ' ').replace('\n', ' ');
}

}  // namespace loupe::ui
