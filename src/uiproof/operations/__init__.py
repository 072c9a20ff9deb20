"""Each operation, defined once. The command line, Python and MCP only present these."""

from uiproof.operations import component_reads as reads
from uiproof.operations import component_writes as writes
from uiproof.operations import design_assets as assets
from uiproof.operations import design_steps as steps
from uiproof.operations.base import Host, Operation
from uiproof.operations.building import Build
from uiproof.operations.design_editing import GetUiState, SaveUiTree
from uiproof.operations.fixing import Fix
from uiproof.operations.judging import Check, Compare
from uiproof.operations.resuming import Answer, Resume, Retry

__all__ = ["OPERATIONS", "Answer", "Build", "Check", "Compare", "Fix", "Host", "Operation", "Resume"]

_ALL: tuple[type[Operation], ...] = (
    *(Check, Compare, Fix, Build, Answer, Resume, Retry),
    *(writes.InitWorkspace, writes.CreateComponent, writes.ApplyComponentEdits, writes.UpdateComponent),
    *(reads.CheckComponent, reads.ValidateEntity, writes.PublishComponent, writes.RestoreComponent),
    *(reads.ListComponents, reads.GetComponent, reads.PreviewComponent, reads.ExportComponent),
    *(writes.CreateProject, writes.CreatePage, writes.ApplyPageEdits, reads.GetPage, reads.ComponentStats),
    *(assets.InitDesign, assets.RegisterDesignAsset, assets.ListDesignAssets, steps.UiWorkflowRun),
    *(steps.DesignDiscover, steps.DesignPrepare, steps.DesignRecognize, steps.DesignStatus),
    *(assets.ResolveDesignBlocker, steps.DesignGenerate, steps.DesignFinalize, steps.DesignRun),
    *(assets.EnsureUiDesignResourceForPrototype, GetUiState, SaveUiTree),
)
OPERATIONS = {kind.tool_name(): kind for kind in _ALL}
