package shell

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// endAsBefore ends with the status of the statement before it, in a way that the option -e heeds. If that is
// to stop the script, it says why. It takes the statement's line.
const endAsBefore = `{
	eval "_status() { return $?; }"
	_status || case $- in *e*) echo 'baton: line %d failed before "&&" or after "!". If that may happen, write it with "if", or add "|| true".' >&2;; esac
	_status
}`

// strict makes a script also stop after "! command" and after "first && second", whose failures the option -e passes over.
func strict(script string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil { // the shell says what is wrong
		return script
	}
	changed := false
	heed := func(list *[]*syntax.Stmt) {
		for i, stmt := range slices.Backward(*list) {
			if isPassedOver(stmt) {
				stop, _ := syntax.NewParser().Parse(strings.NewReader(fmt.Sprintf(endAsBefore, stmt.Pos().Line())), "") // it is Baton's own text
				*list, changed = slices.Insert(*list, i+1, stop.Stmts[0]), true
			}
		}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.File:
			heed(&n.Stmts)
		case *syntax.Block:
			heed(&n.Stmts)
		case *syntax.Subshell:
			heed(&n.Stmts)
		case *syntax.IfClause:
			heed(&n.Then)
		case *syntax.ForClause:
			heed(&n.Do)
		case *syntax.WhileClause:
			heed(&n.Do)
		case *syntax.CaseItem:
			heed(&n.Stmts)
		}
		return true
	})
	var out strings.Builder
	if !changed || syntax.NewPrinter().Print(&out, file) != nil {
		return script
	}
	return out.String()
}

// isPassedOver reports whether a statement can fail without stopping the script, and is not meant to. It is meant
// to where && stands for "if", as in "[ -f Makefile ] && make" and "grep -q TODO notes && exit 1".
func isPassedOver(stmt *syntax.Stmt) bool {
	list, isList := stmt.Cmd.(*syntax.BinaryCmd)
	switch {
	case stmt.Background:
		return false
	case !isList || list.Op == syntax.Pipe:
		return stmt.Negated
	case list.Op != syntax.AndStmt:
		return isPassedOver(list.Y)
	}
	call, isCall := list.Y.Cmd.(*syntax.CallExpr)
	onlyAssigns := isCall && call.Args == nil
	return !onlyAssigns && !calls(list.Y, "exit", "return", "continue", "break", "false") && (!looksFor(list.X) || calls(list.Y, "[", "test"))
}

// looksFor reports whether a statement only asks if a file or a program is there.
func looksFor(stmt *syntax.Stmt) bool {
	var text strings.Builder
	_ = syntax.NewPrinter().Print(&text, stmt) // a builder takes all
	return regexp.MustCompile(`^((test|\[\[?)( !)? -[defx]|command -v|which|type) [^|;]*$`).MatchString(text.String()) && !strings.Contains(text.String(), "&&")
}

// calls reports whether a statement has a command with one of some names.
func calls(stmt *syntax.Stmt, names ...string) (found bool) {
	syntax.Walk(stmt, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			found = found || slices.Contains(names, call.Args[0].Lit())
		}
		return !found
	})
	return found
}
