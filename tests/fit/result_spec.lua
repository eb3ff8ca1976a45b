local fits = require "tests.fit.support"
local serialize = require "costate.serialize"
local support = require "tests.support"

local rng = random.new(1)
local X, Y, OPTIONS = rng:normal(14, 10), rng:normal(3, 10), { lambda = 10 }

describe("a closed form", function()
    local closed = fit.closed_form(X, Y, OPTIONS)

    it("counts the negative eigenvalues of W", function()
        support.near(closed.W:eigh(), closed.eigenvalues, 1e-12)
        assert.is_true(closed.negative_eigenvalues > 0)
        assert.equal(closed.eigenvalues:lt(0):count(), closed.negative_eigenvalues)
        support.fails(function() return closed.Z end, "negative eigenvalues", "fit.gram")
    end)

    it("has a complex root, whose real part is the clipped one", function()
        local real, imaginary = closed:sqrt "complex"
        support.near(closed.W, real * real - imaginary * imaginary, 1e-12)
        support.near(matrix.zeros(14), real * imaginary, 1e-12)
        support.near(real, closed:sqrt "clipped", 0)
        support.near(real, closed:clipped().Z, 1e-12)
        support.close(fits.gram_cost(X, Y, real * real, 10), closed:clipped().cost, 1e-12)
        assert.is_true(closed:clipped().cost > fit.gram(X, Y, OPTIONS).cost)
    end)
end)

describe("a factor of a gram fit", function()
    for _, shape in ipairs { { 14, 10 }, { 6, 10 }, { 40, 3 } } do
        local inputs, outputs = rng:normal(shape[1], shape[2]), rng:normal(2, shape[2]) * 3
        local function factor(name)
            local found = fit.gram(inputs, outputs, { lambda = 5, factor = name })
            support.near(found.W, found.Z.T * found.Z, 1e-10)
            support.near(found.Z * inputs, found:apply(inputs), 1e-10)
            return found.Z, found
        end

        it(("is symmetric, has orthogonal rows or is triangular, at %d x %d"):format(shape[1], shape[2]), function()
            local zca, cholesky, pca, found = factor "zca", factor "cholesky", factor "pca"
            support.near(zca.T, zca, 0)
            support.near(cholesky:triu(), cholesky, 0)
            support.near(matrix.diag(found.eigenvalues:flip()), pca * pca.T, 1e-10)
        end)
    end
end)

describe("a fit", function()
    it("applies to new data as its Z does", function()
        local A, B = rng:normal(14, 3), rng:normal(14, 2)
        for _, family in ipairs { "free", "diagonal", "rotation", "lateral" } do
            local found = fit.identity(X:col "1:4", Y:col "1:4", { lambda = 300, family = family, center = true })
            support.near(found.Z * A, found:apply(A), 1e-12)
            support.near(found.Z.T * found.Z, found.W, 1e-12)
            support.near(found.W:eigh(), found.eigenvalues, 1e-12)
            support.near((found.Z * A):center(1).T * (found.Z * B):center(1), found:similarity(A, B), 1e-11)
        end
        local closed = fit.closed_form(X, Y, OPTIONS)
        support.near(A.T * closed.W * B, closed:similarity(A, B), 1e-12)
        support.fails(function() return closed:apply(A.T) end, "X must be 14 units")
    end)

    it("never forms Z for many units", function()
        local inputs, outputs = rng:normal(100000, 4) / 300, rng:normal(2, 4)
        for _, factor in ipairs { "zca", "pca", "cholesky" } do
            local P = fit.gram(inputs, outputs, { lambda = 1e-10, factor = factor }):apply(inputs)
            support.near(outputs.T * outputs, P.T * P, 1e-7)
        end
        local P = fit.identity(inputs, outputs, { lambda = 1e-10, center = true }):apply(inputs):center(1)
        support.near(outputs:center(1).T * outputs:center(1), P.T * P, 1e-5)
    end)

    it("never forms the similarities of many stimuli", function()
        local inputs, Z = rng:normal(3, 100000), matrix.diag { 0.5, 1, 2 }
        support.near(Z, fit.identity(inputs, Z * inputs, { lambda = 1e-3 }).Z, 1e-9)
    end)

    it("passes between workers, and prints", function()
        local found = fit.identity(X, Y, OPTIONS)
        local copy = serialize.decode(serialize.encode(found))
        support.near(found.Z, copy.Z, 0)
        assert.matches("^identity fit of 14 units %(rank 10%) at lambda = 10: cost .*global minimum", tostring(copy))
        support.fails(function() return found.cots end, "cost")
    end)

    it("draws itself", function()
        local square = rng:normal(14, 10)
        for _, case in ipairs {
            { fit.closed_form(X, Y, OPTIONS), "W − I" },
            { fit.gram(X, Y, OPTIONS), "Z − I" },
            { fit.identity(X, square, { lambda = 1, family = "diagonal", loss = "response" }), "Gains" },
        } do
            assert.matches(case[2], plot(case[1]):render "svg", 1, true)
        end
    end)
end)

describe("bad input to a fit", function()
    local function fails(method, x, y, options, ...)
        support.fails(function() return fit[method](x, y, options) end, "fit." .. method, ...)
    end

    it("names columns that differ in number, and missing values", function()
        fails("gram", X, Y:col "1:9", OPTIONS, "X has 10 columns and Y has 9")
        fails("gram", X.T, Y.T, OPTIONS, "transpose")
        fails("gram", X, Y:copy():set(2, 7, 0 / 0), OPTIONS, "Y has a missing value (NaN) at row 2, column 7")
        fails("identity", { X, X:copy():set(3, 1, 1 / 0) }, { Y, Y }, OPTIONS, "X[2] has Inf at row 3, column 1")
        fails("identity", { X, X }, { Y }, OPTIONS, "X has 2 and Y has 1")
        fails("identity", { X, X:row "1:5" }, { Y, Y }, OPTIONS, "X[2] has 5")
        fails("identity", X, Y, { lambda = 1, loss = "response" }, "X has 14 rows and Y has 3")
        fails("identity", X * 0, Y, OPTIONS, "all zeros")
        fails("closed_form", X * 1e100, Y, OPTIONS, "rescale")
    end)

    it("names the option at fault", function()
        fails("gram", X, Y, nil, "give lambda")
        fails("gram", X, Y, { lambda = -1 }, "lambda must be")
        fails("gram", X, Y, { lamda = 1 }, "'lambda'")
        fails("gram", X, Y, { lambda = 1, center = true }, "option of fit.identity")
        fails("identity", X, Y, { lambda = 1, family = "diagnoal" }, "diagonal")
        fails("identity", X, Y, { lambda = 1, bounds = { 0, 1 } }, "bounds apply")
        fails("identity", X, Y, { lambda = 1, family = "diagonal", bounds = { 1, 0 } }, "low < high")
    end)

    it("names the column at which two files differ", function()
        local folder <close> = support.folder()
        local inputs = support.write(folder "x.csv", "unit,mint,rose,pine\na,1,2,3\nb,4,5,7\n")
        local outputs = support.write(folder "y.csv", "unit,mint,pine,rose\nc,1,2,3\n")
        support.fails(function() return fit.load(inputs, outputs) end, 'column 2 is "rose" in', '"pine" in', "y.csv")
        fails("gram", matrix.load(inputs), matrix.load(outputs), OPTIONS, 'column 2 is "rose" in X, but "pine" in Y')
        local swapped = support.write(folder "z.csv", "unit,mint,rose,pine\nb,1,2,3\na,4,5,7\n")
        fails("identity", matrix.load(inputs), matrix.load(swapped), { lambda = 1, loss = "response" },
            '"b" is row 2 of X, but row 1 of Y')
        local _, _, stimuli = fit.load(inputs, inputs)
        assert.same({ "mint", "rose", "pine" }, stimuli)
    end)
end)
