local files = require "tests.files.support"
local NAN, refuses = files.NAN, files.refuses

local function reads(text, expected, row_labels, col_labels, options)
    local A, rows, cols = files.load(text, options)
    files.same(expected, A, text)
    assert.same({ row_labels, col_labels }, { rows, cols }, text)
end

describe("a text table", function()
    local VALUES = { { 1.5, -2 }, { NAN, 1234.5 } }

    for name, text in pairs {
        ["commas"] = "id,a,b c\nG 1,1.5,-2\nG2,,1234.5\n",
        ["a byte-order mark and CRLF"] = "\u{feff}id,a,b c\r\nG 1,1.5,-2\r\nG2,NA,1234.5",
        ["CR"] = "id,a,b c\rG 1,1.5,-2\rG2,#N/A,1234.5\r",
        ["tabs"] = "id\ta\tb c\nG 1\t1.5\t-2\nG2\t\t1234.5\n",
        ["decimal commas"] = "id;a;b c\nG 1;1,5;\u{2212}2\nG2;;1.234,5\n",
        ["Excel's sep line"] = "sep=|\nid|a|b c\nG 1|1.5|-2\nG2|n/a|1,234.5\n",
        ["quotes everywhere"] = '"id","a","b c"\n"G 1","1,5","-2"\n"G2","","1234,5"\n',
        ["R's short header"] = '"a" "b c"\n"G 1" 1.5 -2\n"G2" NA 1234.5\n',
        ["titles and blank rows"] = "Report 3,,\nTrials,12,\n,,\nid,a,b c\nG 1,1.5,-2\n\n,,\nG2,,1234.5\n,,\n",
        ["comments"] = '# 5" tube\nid,a,b c\n# left out\nG 1,1.5,-2 # fine\nG2,nan,1234.5\n',
        ["groups and units"] = ",odour,\nid,a,b c\n,mV,mV\nG 1,1.5,-2\nG2,,1234.5\n",
        ["margins"] = ",id,a,b c,\n,G 1, 1.5 ,-2,\n,G2,,1234.5,\n",
        ["labels on the right"] = "a,b c,id\n1.5,-2,G 1\n,1234.5,G2\n",
        ["UTF-16"] = "\xff\xfe" .. ("id\ta\tb c\r\nG 1\t1.5\t-2\r\nG2\t\t1234.5\r\n"):gsub(".", "%0\0"),
    } do
        it("reads the same with " .. name, function() reads(text, VALUES, { "G 1", "G2" }, { "a", "b c" }) end)
    end

    it("needs no header or labels", function()
        reads("% run\n 1.5D+00   -2\nNaN\t1234.5\n", VALUES)
        reads("1,2\n3,4\n", { { 1, 2 }, { 3, 4 } })
        reads("a,1,2\nb,3,4\n", { { 1, 2 }, { 3, 4 } }, { "a", "b" })
        reads('body mass\n1\n""\n-Inf\nTRUE\n', { 1, NAN, -math.huge, 1 }, nil, { "body mass" })
    end)

    it("keeps quotes and line ends inside labels", function()
        reads('id,"say ""a""","b\nc"\n"x,y",1,2\n', { { 1, 2 } }, { "x,y" }, { 'say "a"', "b\nc" })
    end)

    it("knows the numbered header of pandas", function()
        local A = random.new(1):normal(4, 3)
        reads(require("costate.csv").encode({ 0, 1, 2 }, A:totable()), A, nil, { "0", "1", "2" })
    end)

    it("rounds as strtod does", function()
        local lines = { "9007199254740993", "2.2250738585072011e-308", "1e23", "0." .. ("0"):rep(30) .. "12", "1e999" }
        local draws = random.new(2):normal(3000, 1)
        for i = 1, draws.rows do table.insert(lines, ("%." .. i % 25 .. "fe%d"):format(draws(i), i % 640 - 330)) end
        local expected = {}
        for i, line in ipairs(lines) do expected[i] = tonumber(line) + 0.0 end
        files.same(expected, files.load(table.concat(lines, "\n")))
    end)

    it("names the option for what is ambiguous", function()
        for _, case in ipairs {
            { "a;b\n1,234;2\n", "line 2", "decimal", { decimal = "." }, { { 1234, 2 } } },
            { "x\n1,5\n2,25\n", "line 1", "decimal", { decimal = "," }, { 1.5, 2.25 } },
            { "id,2019,2020\nA,5,7\nB,1,2\n", "line 1", "header", { header = true }, { { 5, 7 }, { 1, 2 } } },
            { "id,a\nx,1\nTotal,1\n", "line 3", "totals", { totals = "skip" }, { 1 } },
            { "id,a\n#1,1\nx,2\n", "line 2", "comment", { comment = false }, { 1, 2 } },
            { "dose,a\n1 mM,1\n2 mM,2\n", "line 2", "row_labels", { row_labels = true }, { 1, 2 } },
            { "a,b\n1,-\n2,3\n", "line 2", "missing", { missing = "-" }, { { 1, NAN }, { 2, 3 } } },
            { "a,b\nkg,m\n2,3\n", "line 2", "skip", { skip = { 2 } }, { { 2, 3 } } },
            { "a,b\n1,$2\n", "line 2", "columns", { columns = { "a" } }, { 1 } },
            { "caf\xe9,b\n1,2\n", "line 1", "encoding", { encoding = "windows-1252" }, { { 1, 2 } } },
        } do
            refuses(case[1], case[2], case[3])
            files.same(case[5], files.load(case[1], case[4]), case[1])
        end
        reads("1,2\n,\n3,4\n", { { 1, 2 }, { NAN, NAN }, { 3, 4 } }, nil, nil, { blank_rows = "keep" })
    end)

    it("names the line and cause of a fault", function()
        refuses("a,b\n1,2\n3,4\n5\n", "line 4", "1 cell")
        refuses("1 2\n3 4 5\n6 7\n", "line 2", "3 cells")
        refuses("a,b\n1,2\n3,#DIV/0!\n", "line 3", "column 2", "#DIV/0!")
        refuses("a,b\n1,2\n\nc,d\n3,4\n", "line 4", "not a number")
        refuses('a,b\n1,2\n"x,3\n', "line 3", "quote")
        refuses("a,b\n-,-\n1,2\n", "line 2", "missing")
        refuses("a,b\n1,234.5,2\n", "line 1", "2 names")
        refuses("", "empty")
        refuses("\x1f\x8b\8", "gzip")
    end)
end)
