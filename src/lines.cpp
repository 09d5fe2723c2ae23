// Describes the lines of delimited text without making an R string of each.
#include <Rcpp/Lightest>
#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

// `text` is one string whose lines all end in a newline, and `delimiter` is one byte.
// [[Rcpp::export(rng = false)]]
Rcpp::List describe_lines_cpp(const Rcpp::CharacterVector& text, char delimiter) {
  SEXP string = text.at(0);
  std::string_view remaining(CHAR(string), static_cast<std::size_t>(Rf_xlength(string)));
  const std::array<char, 4> padding = {' ', '\t', delimiter, '\0'};
  std::vector<int> widths;
  std::vector<bool> is_blank;
  for (auto end = remaining.find('\n'); end != std::string_view::npos; end = remaining.find('\n')) {
    const std::string_view line = remaining.substr(0, end);
    widths.push_back(1 + static_cast<int>(std::count(line.begin(), line.end(), delimiter)));
    is_blank.push_back(line.find_first_not_of(padding.data()) == std::string_view::npos);
    remaining.remove_prefix(end + 1);
  }
  return Rcpp::List::create(Rcpp::Named("widths") = widths, Rcpp::Named("is_blank") = is_blank);
}
