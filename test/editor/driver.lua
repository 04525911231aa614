-- Runs in Neovim. Each line of input calls one of these functions, and each line of output is its result.
local api, client = {}, nil
local published, messages = {}, {}
local PATIENCE_MS = 30000

local function wait(what, condition)
  assert(vim.wait(PATIENCE_MS, condition, 5), 'gave up waiting for ' .. what)
end

function api.start(cmd, root, options)
  vim.cmd('filetype on')
  local show = vim.lsp.handlers['textDocument/publishDiagnostics']
  local handlers = {
    ['textDocument/publishDiagnostics'] = function(error, result, context)
      published[result.uri] = result.version
      show(error, result, context)
    end,
    ['window/showMessage'] = function(_, result) table.insert(messages, result.message) end,
  }
  local config = { name = 'loam', cmd = cmd, root_dir = root or nil, init_options = options, handlers = handlers }
  config.flags = { debounce_text_changes = 0 }
  client = vim.lsp.get_client_by_id(vim.lsp.start(config, { attach = false }))
  wait('the server', function() return client.initialized end)
  return client.server_capabilities
end

function api.open(path)
  vim.api.nvim_set_current_buf(vim.fn.bufadd(path))
  vim.lsp.buf_attach_client(0, client.id)
end

function api.replace(text)
  vim.api.nvim_buf_set_lines(0, 0, -1, true, vim.split(text:gsub('\n$', ''), '\n'))
end

function api.text(path)
  local buffer = path and vim.fn.bufadd(path) or 0
  vim.fn.bufload(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), '\n') .. '\n'
end

-- Puts the cursor where the | is in a piece of the text.
function api.go(marked)
  local before = marked:match('^(.-)|')
  local text = api.text()
  local start = assert(text:find((marked:gsub('|', '', 1)), 1, true), 'the buffer has no ' .. marked)
  local lines = vim.split(text:sub(1, start - 1) .. before, '\n')
  vim.o.virtualedit = 'onemore'
  vim.api.nvim_win_set_cursor(0, { #lines, #lines[#lines] })
end

function api.type(text)
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  vim.api.nvim_buf_set_text(0, row - 1, column, row - 1, column, vim.split(text, '\n'))
end

function api.request(method, more)
  local at = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local params = vim.tbl_extend('force', at, more or {})
  local answer = assert(client:request_sync(method, params, PATIENCE_MS, 0))
  if answer.err then error(answer.err.message, 0) end
  return answer.result
end

function api.apply(edit)
  vim.lsp.util.apply_workspace_edit(edit, client.offset_encoding)
end

function api.format()
  vim.lsp.buf.format({ timeout_ms = PATIENCE_MS })
end

function api.save()
  vim.cmd('silent wall')
end

-- Of every file, once the current text of this one has been checked.
function api.diagnostics()
  local uri = vim.uri_from_bufnr(0)
  vim.wait(10)
  wait('diagnostics', function() return published[uri] == vim.lsp.util.buf_versions[vim.api.nvim_get_current_buf()] end)
  -- Those of other files may follow, but they come before any later answer.
  api.request('textDocument/foldingRange')
  return vim.tbl_map(function(one)
    local file = vim.api.nvim_buf_get_name(one.bufnr)
    local line = vim.split(api.text(file), '\n')[one.lnum + 1] or ''
    local marked = line:sub(one.col + 1, one.end_lnum == one.lnum and one.end_col or -1)
    return { file = vim.fn.fnamemodify(file, ':.'), code = one.code, severity = one.severity, message = one.message, marked = marked }
  end, vim.diagnostic.get())
end

function api.messages()
  return messages
end

for line in io.lines() do
  local call = vim.json.decode(line)
  local isDone, result = pcall(api[call.name], unpack(call.args))
  io.stdout:write(vim.json.encode({ [isDone and 'result' or 'error'] = result == nil and vim.NIL or result }), '\n')
  io.stdout:flush()
end
if client then
  client:stop()
  wait('the server to end', function() return client.rpc.is_closing() end)
end
