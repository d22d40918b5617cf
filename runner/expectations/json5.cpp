#include "runner/expectations/json5.h"

#include <algorithm>
#include <cctype>
#include <optional>

#include "support/text.h"

namespace conformance::json5 {
namespace {

constexpr size_t kNone = std::string_view::npos;

bool is_word_letter(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$';
}

// What JSON has for the escape of `c`.
std::string respell_escape(char c) {
  if (std::string_view("\"\\bfnrtu").find(c) != kNone) return {'\\', c};
  if (c == 'x') return "\\u00";
  if (c == 'v') return "\\u000b";
  if (c == '0') return "\\u0000";
  return c == '\n' || c == '\r' ? "" : std::string(1, c);
}

Token read_string(std::string_view text, size_t begin) {
  std::string body;
  size_t at = begin + 1;
  for (; at < text.size() && text[at] != text[begin]; ++at) {
    if (text[at] == '\\' && at + 1 < text.size()) {
      body += respell_escape(text[++at]);
      if (text.substr(at, 2) == "\r\n") ++at;
    } else if (text[at] == '"') {
      body += "\\\"";
    } else {
      body += text[at];
    }
  }
  return {Token::Kind::String, begin, std::min(at + 1, text.size()), body};
}

Tokens tokenize(std::string_view text) {
  Tokens tokens = tokens_and_comments(text);
  std::erase_if(tokens, [](const Token& token) { return token.kind == Token::Kind::Comment; });
  return tokens;
}

bool is_key(const Tokens& tokens, size_t i) {
  return tokens[i].kind != Token::Kind::Mark && i + 1 < tokens.size() && tokens[i + 1].is(':');
}

std::optional<size_t> find_key(const Tokens& tokens, std::string_view key) {
  int depth = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].is('{') || tokens[i].is('[')) ++depth;
    if (tokens[i].is('}') || tokens[i].is(']')) --depth;
    if (depth == 1 && is_key(tokens, i) && tokens[i].text == key) return i;
  }
  return std::nullopt;
}

// From '[' to ']'.
Tokens list_of(std::string_view text, std::string_view key) {
  const Tokens tokens = tokenize(text);
  const std::optional<size_t> at = find_key(tokens, key);
  if (!at) return {};
  const auto open = tokens.begin() + *at + 2;
  const auto close = std::find_if(open, tokens.end(), [](const Token& t) { return t.is(']'); });
  return {open, close + 1};
}

std::string double_quoted(std::string_view item) {
  return '"' + replace_all(replace_all(std::string(item), "\\", "\\\\"), "\"", "\\\"") + '"';
}

std::string newline_of(std::string_view text) { return text.find("\r\n") == kNone ? "\n" : "\r\n"; }

size_t start_of_line(std::string_view text, size_t at) { return text.rfind('\n', at) + 1; }

std::string indent_at(const std::string& text, size_t at) {
  const size_t start = start_of_line(text, at);
  return text.substr(start, text.find_first_not_of(" \t", start) - start);
}

// The first line break between two tokens that is outside a comment, if there is one.
size_t line_break_between(std::string_view text, const Token& left, const Token& right) {
  for (size_t at = left.end; at < right.begin; ++at) {
    if (text.substr(at, 2) == "//") return text.find_first_of("\r\n", at);
    if (text.substr(at, 2) == "/*") {
      at = text.find("*/", at + 2) + 1;
    } else if (text[at] == '\r' || text[at] == '\n') {
      return at;
    }
  }
  return kNone;
}

// Puts `entry` after tokens[last], which ends an entry or opens the list or object. A comment on
// that line stays with it.
void insert_after(std::string& text, const Tokens& tokens, size_t last, const std::string& entry,
                  const std::string& indent) {
  const bool is_first = tokens[last].is('[');
  const bool has_comma = tokens[last + 1].is(',');
  const size_t anchor = has_comma ? last + 1 : last;
  const bool ends_in_comma = has_comma || (is_first && !tokens[last + 1].is(']'));
  const std::string added = entry + (ends_in_comma ? "," : "");
  const size_t line_break = line_break_between(text, tokens[anchor], tokens[anchor + 1]);
  if (line_break != kNone) {
    text.insert(line_break, newline_of(text) + indent + added);
  } else {
    text.insert(tokens[anchor].end, is_first ? added + " " : " " + added);
  }
  if (!is_first && !has_comma) text.insert(tokens[last].end, ",");
}

void add_empty_list(std::string& text, const std::string& key) {
  const Tokens tokens = tokenize(text);
  size_t last = tokens.size() - 2;
  if (tokens[last].is(',')) --last;
  insert_after(text, tokens, last, double_quoted(key) + ": []", indent_at(text, tokens[1].begin));
}

// Also takes the blanks after the token, and its line if that leaves it empty.
void erase_token(std::string& text, const Token& token) {
  const size_t start = start_of_line(text, token.begin);
  const size_t next = text.find_first_not_of(" \t", token.end);
  const bool is_alone = text.find_first_not_of(" \t", start) == token.begin &&
                        text.find_first_of("\r\n", next) == next;
  const size_t begin = is_alone ? start : token.begin;
  text.erase(begin, (is_alone ? text.find('\n', next) + 1 : next) - begin);
}

}  // namespace

Tokens tokens_and_comments(std::string_view text) {
  Tokens tokens;
  for (size_t at = 0; at < text.size();) {
    const auto add = [&](Token::Kind kind, size_t end) {
      end = std::min(end, text.size());
      at = tokens.emplace_back(kind, at, end, std::string(text.substr(at, end - at))).end;
    };
    if (text.substr(at, 2) == "//") {
      add(Token::Kind::Comment, text.find_first_of("\r\n", at));
    } else if (text.substr(at, 2) == "/*") {
      add(Token::Kind::Comment, std::min(text.find("*/", at + 2), text.size()) + 2);
    } else if (std::isspace(static_cast<unsigned char>(text[at])) != 0) {
      ++at;
    } else if (text[at] == '"' || text[at] == '\'') {
      at = tokens.emplace_back(read_string(text, at)).end;
    } else if (is_word_letter(text[at])) {
      add(Token::Kind::Word,
          std::find_if_not(text.begin() + at, text.end(), is_word_letter) - text.begin());
    } else {
      add(Token::Kind::Mark, at + 1);
    }
  }
  return tokens;
}

std::string to_json(std::string_view text) {
  const Tokens tokens = tokenize(text);
  std::string json;
  size_t copied = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].kind != Token::Kind::String && !is_key(tokens, i)) continue;
    json += text.substr(copied, tokens[i].begin - copied);
    json += '"' + tokens[i].text + '"';
    copied = tokens[i].end;
  }
  return json += text.substr(copied);
}

bool has_key(std::string_view text, std::string_view key) {
  return find_key(tokenize(text), key).has_value();
}

void add_to_list(std::string& text, const std::string& key, const std::string& item) {
  if (!has_key(text, key)) add_empty_list(text, key);
  Tokens list = list_of(text, key);
  if (list.size() == 2 && line_break_between(text, list[0], list[1]) == kNone) {
    text.insert(list[1].begin, newline_of(text) + indent_at(text, list[0].begin));
    list = list_of(text, key);
  }
  size_t last = 0;
  for (size_t i = 1; i + 1 < list.size(); i += 2) {
    if (list[i].text < item && (last == 0 || list[i].text >= list[last].text)) last = i;
  }
  const std::string indent = list.size() > 2
                                 ? indent_at(text, list[std::max<size_t>(last, 1)].begin)
                                 : indent_at(text, list[0].begin) + "  ";
  insert_after(text, list, last, double_quoted(item), indent);
}

void remove_from_list(std::string& text, const std::string& key, const std::string& item) {
  while (true) {
    const Tokens list = list_of(text, key);
    const auto found = std::ranges::find_if(
        list, [&](const Token& token) { return '"' + token.text + '"' == double_quoted(item); });
    if (found == list.end()) return;
    const Token& next = found[1];
    const Token& previous = found[-1];
    if (next.is(',')) text.erase(next.begin, 1);
    erase_token(text, *found);
    if (!next.is(',') && previous.is(',')) text.erase(previous.begin, 1);
  }
}

}  // namespace conformance::json5
