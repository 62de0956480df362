package tabular

import (
	"strconv"
	"strings"
	"unicode"
)

// Plain makes text safe for one line of a terminal. A character that would move
// the cursor, start an escape sequence or reorder the line is spelled out.
func Plain(text string) string {
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case !unsafe(r):
			out.WriteRune(r)
		case unicode.IsSpace(r):
			out.WriteByte(' ')
		default:
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}

func unsafe(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// csvText puts an apostrophe before what a spreadsheet would run as a formula.
func csvText(text string) string {
	text = Plain(text)
	if strings.IndexAny(strings.TrimSpace(text), "=+-@＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}

func markdownText(text string) string {
	runes := []rune(Plain(text))
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var out strings.Builder
	for i, r := range runes {
		switch {
		case r == '<':
			out.WriteString("&lt;") // not every dialect takes a backslash before these three
		case r == '>':
			out.WriteString("&gt;")
		case r == '&':
			out.WriteString("&amp;")
		case strings.ContainsRune("\\`*[]|~$", r), r == '_' && (!inWord(i-1) || !inWord(i+1)):
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// The Greek letters in Unicode's order, which pdfLaTeX lacks in text.
var (
	smallGreek = strings.Fields(`\alpha \beta \gamma \delta \epsilon \zeta \eta \theta \iota \kappa \lambda \mu \nu \xi o \pi \rho \varsigma \sigma \tau \upsilon \phi \chi \psi \omega`)
	largeGreek = strings.Fields(`A B \Gamma \Delta E Z H \Theta I K \Lambda M N \Xi O \Pi P \Sigma \Sigma T \Upsilon \Phi X \Psi \Omega`)
)

func latexText(text string) string {
	var out strings.Builder
	var last rune
	for _, r := range Plain(text) {
		switch {
		case strings.ContainsRune("#$%&_{}", r):
			out.WriteString(`\` + string(r))
		case strings.ContainsRune("[*`", r), r == '-' && last == '-':
			// Braces keep these from being an option of \\, or part of a ligature.
			out.WriteString("{" + string(r) + "}")
		case r >= 'α' && r <= 'ω':
			out.WriteString("$" + smallGreek[r-'α'] + "$")
		case r >= 'Α' && r <= 'Ω':
			out.WriteString("$" + largeGreek[r-'Α'] + "$")
		default:
			out.WriteString(latexSymbol(r))
		}
		last = r
	}
	return out.String()
}

func latexSymbol(r rune) string {
	switch r {
	case '\\':
		return `\textbackslash{}`
	case '~':
		return `\textasciitilde{}`
	case '^':
		return `\textasciicircum{}`
	case '<':
		return `\textless{}`
	case '>':
		return `\textgreater{}`
	case '|':
		return `\textbar{}`
	case '≤':
		return `$\le$`
	case '≥':
		return `$\ge$`
	}
	return string(r)
}
