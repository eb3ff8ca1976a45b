-- The result type of one fit. It keeps Z and W as small cores in a basis, and forms them whole only when read.
local check = require "costate.check"
local class = require "costate.class"
local matrix = require "costate.matrix"
local native = require "costate.native.fit"
local reduce = require "costate.fit.reduce"
local spectral = require "costate.fit.spectral"
local text = require "costate.text"

local inner, squares = native.inner, reduce.squares

local MOST_UNITS_IN_QR = 4000

local result = {}

---A fitted connectivity matrix.
---@class costate.Fit
---@field Z costate.Matrix units × units; a closed form has one only if no eigenvalue of W is negative
---@field W costate.Matrix ZᵀZ
---@field cost number misfit + λ penalty
---@field misfit number the data term
---@field penalty number ½|W − I|² or ½|Z − I|², with its scaling
---@field gap? number the duality gap, as a share of the cost: no Z does better by more. nil if the problem is not convex
---@field residual number the Frobenius norm of what is left of the stationarity equation
---@field lambda number
---@field method "closed_form"|"clipped"|"gram"|"identity"
---@field family string
---@field rank integer of X
---@field eigenvalues costate.Matrix of W, lowest first
---@field negative_eigenvalues integer how many there are; only a closed form has any
---@field iterations integer
---@field starts? integer if the problem is not convex, how many starts reached a minimum
---@field minima? integer how many distinct minima they reached
---@field costs? number[] the costs of those minima, lowest first
---@field gains? costate.Matrix the diagonal of a diagonal Z
---@field gain? number the factor in front of a rotation
---@field L? costate.Matrix the weights of a lateral Z = (I + L)⁻¹
---@field unbounded boolean a lateral fit has no minimum here: L grows without bound, and the cost has about three digits
---@field _model costate.FitModel
---@field _problem costate.FitProblem the coordinates of the cores
---@field _W costate.Matrix the core of W
---@field _Z costate.Matrix the core of Z, which is symmetric if the fit is one of W; a column if diagonal
---@field _triangle costate.Matrix|false
---@field _outside number what Z multiplies the rest by
---@field _balanced? costate.Matrix congruent to a closed form's W
---@field _terms {misfit: number, gradient: costate.Matrix} the data term in the core, with weight 1
local Fit = {}

---@param self costate.Fit
---@return boolean
local function is_diagonal(self) return self.family == "diagonal" end

---@param self costate.Fit
---@return integer
local function hidden(self) return self._model.units - self._problem.n end

---@param self costate.Fit
---@return costate.Matrix
local function departure(self)
    local core = self.method == "identity" and self._Z or self._W
    return core - (is_diagonal(self) and 1 or matrix.eye(core.rows))
end

---@param self costate.Fit
---@param core costate.Matrix
---@param outside number
---@return costate.Matrix
local function expand(self, core, outside)
    if is_diagonal(self) then return matrix.diag(core) end
    return self._problem.basis and native.expand(self._problem.basis, core, outside) or core:copy()
end

---@param self costate.Fit
---@param core costate.Matrix
---@param outside number
---@param X costate.Matrix
---@return costate.Matrix
local function multiply(self, core, outside, X)
    local basis = self._problem.basis
    if not basis then return is_diagonal(self) and X:times(core) or core * X end
    local inside = inner(basis, X)
    if hidden(self) == 0 then return basis * (core * inside) end
    return native.add_product(outside, X, basis, core * inside - outside * inside)
end

local lazy = {
    gap = class.optional,
    starts = class.optional,
    minima = class.optional,
    costs = class.optional,
    unbounded = function() return false end,
    _balanced = class.optional,
    gains = function(self) return is_diagonal(self) and self._Z:copy() or nil end,
    gain = function(self) return self.family == "rotation" and self._outside or nil end,
    cost = function(self) return self.misfit + self.lambda * self.penalty end,
    misfit = function(self) return self._model.weight * (self._terms.misfit + self._model.unexplained) end,
    W = function(self) return expand(self, self._W, self._outside ^ 2) end,
    _W = function(self) return is_diagonal(self) and self._Z:times(self._Z) or inner(self._Z) end,
}

---@param self costate.Fit
function lazy.penalty(self)
    return self._model.penalty_weight * (squares(departure(self)) + hidden(self) * (self._outside - 1) ^ 2) / 2
end

---@param self costate.Fit
function lazy._terms(self)
    if self.method == "identity" then
        local misfit, gradient = native.misfit(self._problem, 0, self._Z)
        return { misfit = misfit, gradient = gradient }
    end
    local misfit, gradient = 0, 0
    for _, pair in ipairs(self._problem) do
        local errors = inner(pair.inputs, self._W * pair.inputs) - pair.target
        misfit, gradient = misfit + squares(errors) / 2, gradient + pair.inputs * errors * pair.inputs.T
    end
    return { misfit = misfit, gradient = spectral.symmetric(gradient) }
end

---@param self costate.Fit
function lazy.residual(self)
    local lambda = reduce.lambda(self._model, self.lambda)
    local gradient = self._terms.gradient + lambda * departure(self)
    local response = self._problem.response -- and so "psd": descent sets the residual of the other families
    if self.family == "lateral" then
        -- Leave out the part that would change the diagonal of L.
        local A = self._Z:inv()
        local weights = (A * A.T):times(A.T * A):lstsq((A * gradient * A):diag())
        gradient = gradient - A.T * A.T:times(weights)
    elseif self.method == "gram" or self.method == "clipped" or response then
        -- What is semidefinite is stationary if a step against the gradient leaves the cone at a right angle.
        local core = lambda * (response and self._Z or self._W)
        gradient = core - spectral.positive(spectral.symmetric(core - gradient), 1)
    end
    return self._model.weight * gradient:norm()
end

---@param self costate.Fit
function lazy._Z(self)
    if self.negative_eigenvalues > 0 then
        check.fail('this closed form has %d negative eigenvalues, so no real Z has ZᵀZ = W. fit.gram finds the best '
            .. 'real Z; sqrt("complex") and sqrt("clipped") give the roots of this W', self.negative_eigenvalues)
    end
    return spectral.positive(self._W, 0.5)
end

---@param self costate.Fit
function lazy.Z(self)
    local factor = self._model.options.factor or "zca"
    return factor == "zca" and expand(self, self._Z, self._outside) or self:apply(matrix.eye(self._model.units))
end

---The Cholesky factor of an ill-conditioned W, where a recursion on W − I would lose digits; otherwise false.
---@param self costate.Fit
function lazy._triangle(self)
    local values = self.eigenvalues
    if values.rows > MOST_UNITS_IN_QR or values(1) > 1e-3 * math.max(1, values(-1)) then return false end
    return (select(2, expand(self, self._Z, self._outside):qr()))
end

---@param self costate.Fit
function lazy.L(self)
    if self.family ~= "lateral" then return nil end
    local inverse = self._Z:inv()
    return inverse - matrix.diag(inverse:diag())
end

---@param self costate.Fit
function lazy.eigenvalues(self)
    local inside = is_diagonal(self) and self._W or spectral.eigh(self._W)
    return matrix.vcat(inside, matrix.ones(hidden(self), 1) * self._outside ^ 2):sort(1)
end

---@param self costate.Fit
function lazy.negative_eigenvalues(self)
    if not self._balanced then return 0 end
    local values = self._balanced:eigh()
    return values:lt(-values.rows * 2 ^ -50 * values:abs():max()):count()
end

local metatable = class.new("fit", Fit, lazy)
local check_fit = check.instance(metatable, "fit.gram or the like")

---@param model costate.FitModel
---@param problem costate.FitProblem
---@param lambda number
---@param fields table with _W or _Z
---@return costate.Fit
function result.new(model, problem, lambda, fields)
    fields._model, fields._problem, fields._outside = model, problem, fields._outside or 1
    fields.lambda, fields.rank, fields.family = lambda, model.problem.n, model.options.family
    fields.method, fields.iterations = fields.method or model.options.method, fields.iterations or 0
    return setmetatable(fields, metatable)
end

local LARGEST_GAP = 1e-9

---Records the duality gap, or raises if it is not small.
---@param fit costate.Fit
---@param gap number of the problem whose data term has weight 1
---@return costate.Fit
function result.certify(fit, gap)
    local model = fit._model
    -- A perfect fit has only rounding for a cost, and for a gap.
    local rounding = 1e-19 * (model.size + reduce.lambda(model, fit.lambda) * fit._problem.n)
    fit.gap = gap == 0 and 0 or gap / (fit.cost / model.weight + rounding)
    if fit.gap > LARGEST_GAP or fit.gap ~= fit.gap then
        check.fail("%s: did not converge at lambda = %g: after %d iterations the duality gap is %.2g of the cost, and "
            .. "must be under %g. Try a larger lambda, or bring X and Y to a like scale",
            model.where, fit.lambda, fit.iterations, fit.gap, LARGEST_GAP)
    end
    return fit
end

---@param where string
---@param self costate.Fit
---@param name string
---@param value any
---@return costate.Matrix
local function check_inputs(where, self, name, value)
    local units, X = check_fit(where, "self", self)._model.units, check.matrix(where, name, value)
    if X.rows ~= units then check.mismatch(where, name, ("%d units × any number of stimuli"):format(units), X) end
    return X
end

---@param self costate.Fit
---@param X costate.Matrix
---@return costate.Matrix
local function apply(self, X)
    local factor = self._model.options.factor
    if factor == "pca" then return spectral.apply_pca(self._problem.basis, self._W, X) end
    if factor == "cholesky" then
        return self._triangle and self._triangle * X or native.apply_cholesky(self._problem.basis, self._W, X)
    end
    return multiply(self, self._Z, self._outside, X)
end

---Z X for new data, without forming Z.
---```lua
---local rng = random.new(1)
---local found = fit.identity(rng:normal(50, 8), rng:normal(20, 8), { lambda = 0.1 })
---print(found:apply(rng:normal(50, 2)))
---```
---@param X costate.MatrixLike units × stimuli
---@return costate.Matrix
function Fit:apply(X)
    return (check.matrix("apply", "the result", apply(self, check_inputs("apply", self, "X", X))))
end

---The predicted similarity of each stimulus in A to each in B: AᵀWB, or AᵀZᵀJZB if the fit is centred.
---```lua
---local rng = random.new(1)
---local X, Y = rng:normal(50, 4), rng:normal(20, 4)
---print(fit.gram(X, Y, { lambda = 0.1 }):similarity(X), Y.T * Y)
---```
---@param A costate.MatrixLike units × stimuli
---@param B? costate.MatrixLike A by default
---@return costate.Matrix
function Fit:similarity(A, B)
    A = check_inputs("similarity", self, "A", A)
    B = B and check_inputs("similarity", self, "B", B)
    local function outputs(X) return reduce.centred(apply(self, X), self._model.options) end
    local similarities = self.method == "identity" and inner(outputs(A), B and outputs(B))
        or inner(A, multiply(self, self._W, 1, B or A))
    return (check.matrix("similarity", "the result", similarities))
end

---The fit whose W has the negative eigenvalues of this one set to zero. It is not the best real fit: `fit.gram` is.
---```lua
---local rng = random.new(1)
---local closed = fit.closed_form(rng:normal(12, 10), rng:normal(3, 10), { lambda = 10 })
---print(closed.cost, closed:clipped().cost)
---```
---@return costate.Fit
function Fit:clipped()
    if check_fit("clipped", "self", self).negative_eigenvalues == 0 then return self end
    local fields = { method = "clipped", _W = spectral.positive(self._W, 1) }
    return result.new(self._model, self._problem, self.lambda, fields)
end

local check_root = check.one_of("complex", "clipped")

---The symmetric square root of W. The complex one comes as its real and imaginary parts. The clipped one sets the
---negative eigenvalues to zero, so it is the real part alone.
---```lua
---local rng = random.new(1)
---local closed = fit.closed_form(rng:normal(12, 10), rng:normal(3, 10), { lambda = 10 })
---local real, imaginary = closed:sqrt("complex")
---print((real * real - imaginary * imaginary - closed.W):norm())
---```
---@param kind "complex"|"clipped"
---@return costate.Matrix real
---@return costate.Matrix? imaginary
function Fit:sqrt(kind)
    check_fit("sqrt", "self", self)
    check_root("sqrt", "kind", kind)
    local real = expand(self, is_diagonal(self) and self._Z:abs() or spectral.positive(self._W, 0.5), self._outside)
    if kind == "clipped" then return real end
    if self.negative_eigenvalues == 0 then return real, matrix.zeros(real.rows) end
    return real, expand(self, spectral.positive(-self._W, 0.5), 0)
end

---What kind of fit these options make, in a few words.
---@param options table
---@return string
function result.title(options)
    if options.method ~= "identity" then return options.method == "gram" and "gram fit" or "closed form" end
    return ("%s%s %sfit"):format(options.center and "centred " or "",
        options.family == "free" and "identity" or options.family, options.loss == "response" and "response " or "")
end

---@private
---@return string
function Fit:describe()
    local verdict
    if self.method == "closed_form" then
        verdict = ("W has %d negative eigenvalues"):format(self.negative_eigenvalues)
    elseif self.gap then
        verdict = ("the global minimum, with a duality gap of %.1e"):format(self.gap)
    elseif self.unbounded then
        verdict = "not a minimum: the cost still creeps down while L grows without bound; a larger lambda has one"
    elseif self.minima then
        verdict = ("the lowest of %d minima seen from %d starts; no certificate"):format(self.minima, self.starts)
    else
        verdict = "not a minimum: fit.gram finds it"
    end
    return ("%s%s of %d units (rank %d) at lambda = %s: cost %s, residual %.1e\n%s"):format(
        self.method == "clipped" and "clipped " or "", result.title(self._model.options), self._model.units, self.rank,
        text.number(self.lambda, 10), text.number(self.cost, 10), self.residual, verdict)
end

---`plot(found)` draws Z − I, observed against predicted similarity, and the spectra.
---@private
---@param options? costate.GridOptions
---@return costate.Figure
function Fit:figure(options) return require("costate.fit.figures").fit(self, options) end

return result
