package formats

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pfin/pfin/ops/schema"
)

// rule applies to the rows that meet all its conditions. It may give fields new values. With a
// type or a problem it also decides what the row is, and the rules after it are not tried.
type rule struct {
	conditions []condition
	// onAction is the condition on the action, if any, which is tried once for each action.
	onAction *regexp.Regexp
	set      map[field]string
	action   *action
	problem  string
}

// unsupportedError is the problem that a rule names.
type unsupportedError string

func (e unsupportedError) Error() string { return string(e) }

// unknownActionError is an action, as written, that the layout does not name.
type unknownActionError string

func (e unknownActionError) Error() string {
	return schema.Quote(string(e)) + " is not an action that pfin knows"
}

// condition is a pattern for a field, or else for the column with a title. Its named groups set fields.
type condition struct {
	field   field
	title   string
	pattern *regexp.Regexp
	// signs stand in for a pattern: they are those that the number may have.
	signs []int
	// sets is true if the pattern has named groups.
	sets bool
}

func compileRule(written map[string]any) (r rule, err error) {
	for _, key := range slices.Sorted(maps.Keys(written)) {
		text, isText := written[key].(string)
		switch {
		case key == "set":
			r.set, err = compileSet(written[key])
		case !isText:
			err = fmt.Errorf("the value of %s must be in quotes", schema.Quote(key))
		case key == "type":
			r.action, err = actionNamed(text)
		case key == "problem":
			r.problem = text
		default:
			err = r.addCondition(key, text)
		}
		if err != nil {
			return r, err
		}
	}
	return r, nil
}

func compileSet(written any) (map[field]string, error) {
	values, _ := written.(map[string]any)
	if len(values) == 0 {
		return nil, errors.New(`write a field's new value like set.kind = "bond"`)
	}
	set := map[field]string{}
	for name, value := range values {
		f, err := fieldNamed(name)
		if err != nil {
			return nil, err
		}
		set[f] = fmt.Sprint(value)
	}
	return set, nil
}

// signsByName let a rule test a number however it is spelled. An empty cell is zero.
var signsByName = map[string][]int{"<0": {-1}, ">0": {1}, "=0": {0}, "!=0": {-1, 1}}

func (r *rule) addCondition(key, written string) (err error) {
	f, isField := fieldsByName[key]
	c := condition{field: f, signs: signsByName[written]}
	if !isField {
		c.title = key
	}
	if c.signs != nil {
		r.conditions = append(r.conditions, c)
		return nil
	}
	c.pattern, err = compilePattern(written)
	if err != nil {
		return err
	}
	c.sets = strings.Join(c.pattern.SubexpNames(), "") != ""
	if isField && f == fieldAction {
		r.onAction = c.pattern
		if !c.sets {
			return nil
		}
	}
	r.conditions = append(r.conditions, c)
	return nil
}

// classify applies the layout to the row, and returns what the row does.
func (r *row) classify() (*action, error) {
	written := r.text(fieldAction)
	choice := r.section.choiceFor(written)
	// An owner who extends a layout has the last word on the actions that they name.
	isOverridden := r.layout.Extends != "" && r.layout.actions[foldWords(written)] != nil
	for _, rule := range choice.rules {
		switch {
		case rule.action == summary && r.readsSummaries:
		case !r.apply(rule) || isOverridden:
		case rule.problem != "":
			return nil, unsupportedError(rule.problem)
		case rule.action != nil:
			return rule.action, nil
		}
	}
	switch {
	case choice.named != nil:
		return choice.named, nil
	case r.layout.Positions:
		return position, nil
	}
	return nil, unknownActionError(written)
}

// apply reports whether the row meets a rule, and if so gives its fields their new values.
func (r *row) apply(rule *rule) bool {
	for _, c := range rule.conditions {
		if !r.meets(c) {
			return false
		}
	}
	// Every group is read before any field changes, so that a rule can move a value from one field to another.
	r.pending = r.pending[:0]
	for _, c := range rule.conditions {
		if c.sets {
			r.capture(c)
		}
	}
	for f, text := range rule.set {
		r.give(f, cell{text, -1})
	}
	for _, p := range r.pending {
		r.give(p.field, p.cell)
	}
	return true
}

func (r *row) meets(c condition) bool {
	if c.signs == nil {
		return c.pattern.MatchString(r.subjectOf(c).text)
	}
	number, err := r.parse(r.subjectOf(c))
	r.fail(err)
	return slices.Contains(c.signs, number.Decimal.Sign())
}

func (r *row) subjectOf(c condition) cell {
	if c.title == "" {
		return r.cell(c.field)
	}
	return r.firstCell(r.section.columnsTitled(c.title))
}

func (r *row) capture(c condition) {
	subject := r.subjectOf(c)
	groups := c.pattern.FindStringSubmatch(subject.text)
	for i, name := range c.pattern.SubexpNames() {
		if name == "" {
			continue
		}
		part := cell{strings.TrimSpace(groups[i]), -1}
		if part.text == subject.text {
			part = subject
		}
		r.pending = append(r.pending, assignment{fieldsByName[name], part})
	}
}
