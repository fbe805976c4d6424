package flow

import (
	"slices"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/transform"
	"github.com/trimtab-dev/trimtab/internal/tree"
)

// A pass is one reconcile in progress.
type pass struct {
	*run
	environment map[string]any
	// observedXR is read and desiredXR written. In Resources mode they are one map.
	observedXR, desiredXR map[string]any
	desired               map[string]map[string]any
}

func (r *run) newPass() *pass {
	p := &pass{run: r, environment: clone(r.defaults), desired: map[string]map[string]any{}}
	if len(tree.List(r.c.Environment, "environmentConfigs")) > 0 {
		p.loadConfigs()
	}
	return p
}

func (p *pass) loadConfigs() {
	p.supply(holder{place: compose.Environment}, p.environment, func(input) bool { return true })
}

// reconcilePipeline runs the functions on the observed state, then applies
// what they returned: a field that they leave out is removed.
func (r *run) reconcilePipeline(storeXR, storeComposed bool) error {
	p := r.newPass()
	p.observedXR, p.desiredXR = r.xr.view, map[string]any{}
	p.supply(holder{place: compose.XR}, p.desiredXR, func(in input) bool { return in.path[0].Key == "status" && !in.leftover })
	for _, s := range r.stages {
		if err := p.runStep(s); err != nil {
			return err
		}
	}
	if storeXR {
		next := clone(r.xr.view)
		delete(next, "status")
		r.xr.store(overlay(next, p.desiredXR))
	}
	if storeComposed {
		for name, desired := range p.desired {
			r.storeComposed(name, desired)
		}
	}
	return nil
}

func (p *pass) runStep(s stage) error {
	if s.defaults != nil {
		p.environment = overlay(clone(s.defaults), p.environment)
	}
	if fillsEnvironment(s.step) {
		p.loadConfigs()
	}
	if len(s.environment) == 0 && len(s.renders) == 0 {
		return nil
	}
	p.environment = tree.Map(transform.Floats(p.environment))
	release := p.release(s.step)
	for _, in := range inOrder(s.environment, release) {
		found, err := p.execute(in, nil, nil)
		if err != nil {
			return err
		}
		if !found && (in.Required || release == compose.V03) {
			return transform.ErrFails
		}
	}
	for _, r := range s.renders {
		if err := p.render(r, release); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) render(r *render, release compose.Releases) error {
	name := r.template.Name
	desired, observed := clone(r.base), p.observed(name)
	if r.base == nil {
		desired = clone(p.desired[name])
	}
	for _, in := range inOrder(r.instructions, release) {
		found, err := p.execute(in, observed, desired)
		if err != nil {
			return err
		}
		if !found && in.Required && in.To == compose.Composed && (observed == nil || release == compose.V02) {
			return nil
		}
	}
	p.desired[name] = desired
	return nil
}

// inOrder returns the instructions as a release runs them: v0.2 goes by direction.
func inOrder(instructions []*instruction, release compose.Releases) []*instruction {
	if release != compose.V02 {
		return instructions
	}
	rank := func(in *instruction) int {
		switch in.From {
		case compose.Composed:
			return 0
		case compose.XR:
			return 1
		default:
			return 2
		}
	}
	return slices.SortedStableFunc(slices.Values(instructions), func(a, b *instruction) int { return rank(a) - rank(b) })
}

// reconcileNative patches one XR in memory, saves it without its status,
// applies the resources, and patches the XR from the results.
func (r *run) reconcileNative() error {
	p, s := r.newPass(), r.stages[0]
	p.observedXR = clone(r.xr.view)
	p.desiredXR = p.observedXR
	if err := p.executeNative(s.environment, nil, nil); err != nil {
		return err
	}
	for _, render := range s.renders {
		if err := p.renderNative(render); err != nil {
			return err
		}
	}
	delete(p.desiredXR, "status")
	if status, ok := r.xr.view["status"]; ok {
		p.desiredXR["status"] = status
	}
	r.xr.store(p.desiredXR)

	p.desiredXR = clone(r.xr.view)
	for _, render := range s.renders {
		desired, rendered := p.desired[render.template.Name]
		if !rendered {
			continue
		}
		p.applyNative(render, desired)
		back := slices.DeleteFunc(slices.Clone(render.instructions), func(in *instruction) bool { return in.To != compose.XR })
		if err := p.executeNative(back, p.observed(render.template.Name), nil); err != nil {
			return err
		}
	}
	r.xr.store(p.desiredXR)
	return nil
}

func (p *pass) executeNative(instructions []*instruction, observed, desired map[string]any) error {
	for _, in := range instructions {
		found, err := p.execute(in, observed, desired)
		if err != nil {
			return err
		}
		if !found && in.Required {
			return transform.ErrFails
		}
	}
	return nil
}

func (p *pass) renderNative(r *render) error {
	desired := clone(r.base)
	for _, in := range r.instructions {
		if in.To == compose.XR {
			continue
		}
		// A patch to the environment reads the resource as rendered, not as observed.
		found, err := p.execute(in, desired, desired)
		if err != nil || (!found && in.Required) {
			return err
		}
	}
	p.desired[r.template.Name] = desired
	return nil
}

// applyNative sends a merge patch, after merging once more with the live
// resource wherever a patch has merge options.
func (p *pass) applyNative(r *render, desired map[string]any) {
	next := clone(p.observed(r.template.Name))
	for _, in := range r.instructions {
		value, ok := in.Target.Get(desired)
		if ok && in.Merge.Enabled && in.From == compose.XR && write(next, in.Target, value, in.Merge) == nil {
			merged, _ := in.Target.Get(next)
			_ = set(desired, in.Target, tree.Copy(merged))
		}
	}
	p.storeComposed(r.template.Name, overlay(next, desired))
}
