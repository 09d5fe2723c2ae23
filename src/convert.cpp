#include "convert.h"

#include <vector>

namespace phenostrata {
namespace {

using Doubles = std::vector<double>;

const Choices<ColumnType> column_type_choices = {{"continuous", ColumnType::continuous},
                                                 {"ordinal", ColumnType::ordinal},
                                                 {"binary", ColumnType::binary},
                                                 {"nominal", ColumnType::nominal}};
const Choices<Likelihood> likelihood_choices = {{"ordinal", Likelihood::ordinal},
                                                {"gaussian", Likelihood::gaussian},
                                                {"multinomial", Likelihood::multinomial}};

}  // namespace

BoundTable::BoundTable(const Rcpp::List& encoded) {
  const Rcpp::List encoded_schema = encoded["schema"];
  const Rcpp::List values = encoded["cells"];
  const auto types = Rcpp::as<std::vector<std::string>>(encoded_schema["type"]);
  const auto levels = Rcpp::as<std::vector<Doubles>>(encoded_schema["levels"]);
  const auto lower = Rcpp::as<Doubles>(encoded_schema["lower"]);
  const auto upper = Rcpp::as<Doubles>(encoded_schema["upper"]);
  const auto resolution = Rcpp::as<Doubles>(encoded_schema["resolution"]);
  const auto weight = Rcpp::as<Doubles>(encoded_schema["weight"]);
  const auto asymmetric = Rcpp::as<Doubles>(encoded_schema["asymmetric"]);
  const auto clipped = Rcpp::as<Doubles>(encoded_schema["clipped"]);
  const auto noise = encoded_schema.containsElementNamed("noise")
                         ? Rcpp::as<Doubles>(encoded_schema["noise"])
                         : Doubles();
  schema = &columns_;
  rows = Rcpp::as<std::size_t>(encoded["rows"]);
  for (std::size_t col = 0; col < types.size(); ++col) {
    columns_.push_back({as_choice(types[col], column_type_choices), lower[col], upper[col],
                        levels[col], resolution[col], weight[col], asymmetric[col] != 0,
                        clipped[col] != 0});
    if (!noise.empty()) columns_.back().noise = noise[col];
    SEXP column = values.at(col);
    if (TYPEOF(column) != REALSXP || static_cast<std::size_t>(Rf_xlength(column)) != rows) {
      Rcpp::stop("The table is not encoded.");
    }
    cells.push_back(REAL_RO(column));
  }
}

Labels as_labels(const Rcpp::IntegerVector& labels) {
  Labels out(static_cast<std::size_t>(labels.size()));
  std::transform(labels.begin(), labels.end(), out.begin(),
                 [](int label) { return label == NA_INTEGER ? no_label : label - 1; });
  return out;
}

Rcpp::IntegerVector wrap_labels(const Labels& labels) {
  Rcpp::IntegerVector out(labels.size());
  std::transform(labels.begin(), labels.end(), out.begin(),
                 [](int label) { return label == no_label ? NA_INTEGER : label + 1; });
  return out;
}

std::vector<ScoreSpec> as_score_specs(const Rcpp::List& fields) {
  std::vector<ScoreSpec> rules(static_cast<std::size_t>(Rf_xlength(fields["feature"])));
  const auto read_field = [&](const char* name, auto member) {
    auto values = Rcpp::as<std::vector<std::decay_t<decltype(rules[0].*member)>>>(fields[name]);
    for (std::size_t r = 0; r < rules.size(); ++r) rules[r].*member = std::move(values.at(r));
  };
  read_field("feature", &ScoreSpec::feature);
  read_field("valid_lower", &ScoreSpec::valid_lower);
  read_field("valid_upper", &ScoreSpec::valid_upper);
  read_field("level", &ScoreSpec::level);
  read_field("power", &ScoreSpec::power);
  read_field("shift", &ScoreSpec::shift);
  read_field("lower", &ScoreSpec::lower);
  read_field("upper", &ScoreSpec::upper);
  read_field("centre", &ScoreSpec::centre);
  read_field("scale", &ScoreSpec::scale);
  read_field("cuts", &ScoreSpec::cuts);
  read_field("thresholds", &ScoreSpec::thresholds);
  read_field("coefficients", &ScoreSpec::coefficients);
  for (ScoreSpec& rule : rules) {
    --rule.feature;
    rule.tabulate_levels();
  }
  return rules;
}

FactorModel as_factor_model(const Rcpp::List& model) {
  FactorModel out;
  out.loadings = {as_matrix<float>(model["loadings"]), as_matrix<float>(model["covariances"])};
  for (const Rcpp::List item : Rcpp::as<Rcpp::List>(model["items"])) {
    out.items.push_back(
        {as_choice(item["likelihood"], likelihood_choices), Rcpp::as<Doubles>(item["values"]),
         Rcpp::as<Doubles>(item["normal_scores"]), Rcpp::as<Doubles>(item["offsets"]),
         Rcpp::as<double>(item["noise_variance"])});
    if (item.containsElementNamed("pivot")) out.items.back().pivot = item["pivot"];
  }
  if (model.containsElementNamed("links")) {
    const Rcpp::NumericMatrix links = model["links"];
    for (int l = 0; l < links.nrow(); ++l) {
      out.residual_covariances.push_back({static_cast<std::size_t>(links(l, 0) - 1),
                                          static_cast<std::size_t>(links(l, 1) - 1),
                                          static_cast<float>(links(l, 2))});
    }
  }
  return out;
}

Rcpp::List wrap_factor_model(const FactorModel& model) {
  using Rcpp::Named;
  Rcpp::List items(model.items.size());
  std::transform(model.items.begin(), model.items.end(), items.begin(), [&](const Item& item) {
    return Rcpp::List::create(
        Named("likelihood") = wrap_choice(item.likelihood, likelihood_choices),
        Named("values") = item.values, Named("normal_scores") = item.normal_scores,
        Named("offsets") = item.offsets, Named("noise_variance") = item.noise_variance,
        Named("pivot") = item.pivot);
  });
  Matrix<double> links(3, model.residual_covariances.size());
  for (std::size_t l = 0; l < links.cols(); ++l) {
    links[0][l] = static_cast<double>(model.residual_covariances[l].later_column + 1);
    links[1][l] = static_cast<double>(model.residual_covariances[l].earlier_column + 1);
    links[2][l] = model.residual_covariances[l].weight;
  }
  return Rcpp::List::create(Named("items") = items, Named("links") = wrap_matrix(links),
                            Named("loadings") = wrap_matrix(model.loadings.means),
                            Named("covariances") = wrap_matrix(model.loadings.covariances));
}

}  // namespace phenostrata
