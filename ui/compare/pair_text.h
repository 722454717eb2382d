#pragma once

#include <QColor>
#include <QString>

#include "ui/compare/comparison.h"

// How pairs and their outcomes are put into words.
namespace loupe::ui {

enum class Figure { Mismatches, MaxAbs, MaxRel, Rms, Cosine, Ulps, Nans };
constexpr int figure_count = 7;

QString figure_title(Figure figure);
/// A sentence on what it is.
QString figure_meaning(Figure figure);
/// NaN where there is none.
double figure_value(Figure figure, const compare::Figures& figures);
/// Empty where there is none.
QString figure_text(Figure figure, const compare::Figures& figures);
/// The element that it points to, if any.
std::optional<Dims> figure_place(Figure figure, const compare::Figures& figures);

QColor result_color(const compare::Outcome& outcome);
/// Why there are no figures, and what would help.
QString note_of(const compare::Outcome& outcome);

/// "1 differs  ·  159 equal"
QString summary_of(const Comparison& comparison);
QString offer_text(const compare::PrefixHint& hint);

}  // namespace loupe::ui
